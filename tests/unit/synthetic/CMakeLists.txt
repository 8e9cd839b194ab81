stillwatch_test(synthetic)
