"""What `marginlab update` needs to know of the lessons that earlier releases shipped."""

# The content digests of the lessons that release 1.0 gave a course, which kept no record of them.
RELEASE_1_0 = {
    "01_perceptron": ["ac311962eb370c50"],
    "02_margins": ["4abb7026953cda3a"],
    "03_hard_svm": ["e050a6c0af119715"],
    "04_soft_svm": ["3666236a6efbaff6"],
    "05_sgd": ["447c0145a88a0bcb"],
    "06_logistic_regression": ["689a93c79133b5f6"],
}
