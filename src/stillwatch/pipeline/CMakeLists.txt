stillwatch_library(pipeline
  PUBLIC stillwatch::locate stillwatch::measure stillwatch::media stillwatch::scene stillwatch::discover
         stillwatch::events stillwatch::synthetic
  PRIVATE spdlog::spdlog opencv_video)
stillwatch_public_headers(pipeline batch.h batch/inputs.h batch/settings.h batch/shard.h camera/camera_locator.h
  camera/camera_setup.h discover_job.h discovery/views.h discovery_export.h discovery_folder.h discovery_footage.h
  flow_job.h learn_job.h locate_job.h locate_options.h locator.h scene_job.h)
