stillwatch_library(locate PUBLIC stillwatch::image $<TARGET_NAME_IF_EXISTS:stillwatch::flow> $<TARGET_NAME_IF_EXISTS:stillwatch::nets> $<TARGET_NAME_IF_EXISTS:stillwatch::fit>)
