#include "stillwatch/pipeline/datasets/labelled_clips.h"

#include "stillwatch/core/error.h"
#include "stillwatch/media/inputs.h"
#include "stillwatch/media/writer.h"

namespace stillwatch::pipeline {
namespace fs = std::filesystem;

fs::path video_of_clip(const fs::path& clip) {
  if (!fs::is_directory(clip)) throw Error("{}: not a folder with a video and gt/gt.txt", clip.string());
  if (fs::exists(clip / "video.mp4")) return clip / "video.mp4";
  std::vector<fs::path> videos;
  for (const fs::directory_entry& entry : fs::directory_iterator(clip)) {
    const fs::path& path = entry.path();
    if (media::is_media_name(path) && !media::is_still_name(path)) videos.push_back(path);
  }
  if (videos.size() != 1) throw Error("{}: expected one video in it, found {}", clip.string(), videos.size());
  return videos.front();
}

void write_clip(const synthetic::Yard& yard, const fs::path& clip, int threads, const Progress& progress) {
  measure::BoxTruth truth;
  for (int kind = 0; kind < synthetic::kKinds; ++kind)
    truth.kinds.emplace_back(name_of(static_cast<synthetic::Kind>(kind)));
  AtomicFile file(clip / "video.mp4");
  media::VideoWriter video(file, threads);
  for (int frame = 0; frame < yard.frames(); ++frame) {
    progress("rendering the yard", frame, yard.frames());
    video.add(yard.render(frame), yard.time_of(frame), yard.time_of(1));
    for (const auto& [actor, box] : yard.truth(frame)) {
      truth.frames[frame].push_back({box, actor + 1, static_cast<int>(yard.options().actors[actor].kind)});
    }
  }
  video.finish();
  file.commit();
  measure::write_box_truth(truth, clip);
}

}  // namespace stillwatch::pipeline
