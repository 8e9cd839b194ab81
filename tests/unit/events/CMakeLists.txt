stillwatch_test(events stillwatch::synthetic)
