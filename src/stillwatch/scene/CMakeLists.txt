stillwatch_library(scene PUBLIC stillwatch::fit stillwatch::image stillwatch::nets PRIVATE spdlog::spdlog stillwatch::flow)
stillwatch_public_headers(scene blend.h classifier.h cutout.h example.h features.h filter.h frame_pair.h heads.h
  lessons.h model.h novelty_detector.h refeeding.h training.h)
