stillwatch_library(locate PUBLIC stillwatch::image stillwatch::flow $<TARGET_NAME_IF_EXISTS:stillwatch::nets> $<TARGET_NAME_IF_EXISTS:stillwatch::fit>)
