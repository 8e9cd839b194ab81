find_package(GTest REQUIRED)
stillwatch_add_folders()
