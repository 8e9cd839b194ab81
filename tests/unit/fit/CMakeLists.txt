stillwatch_test(fit hwy::hwy)
