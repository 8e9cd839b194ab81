stillwatch_library(measure PUBLIC stillwatch::core PRIVATE ${CMAKE_DL_LIBS})
