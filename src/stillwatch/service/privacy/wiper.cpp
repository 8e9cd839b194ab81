#include "stillwatch/service/privacy/wiper.h"

#include <ranges>

#include "stillwatch/core/error.h"
#include "stillwatch/distill/learned.h"
#include "stillwatch/service/config/config.h"
#include "stillwatch/service/store/snapshot_editing.h"
#include "stillwatch/service/teaching/frame_file.h"

namespace stillwatch::service {
namespace fs = std::filesystem;

void Wiper::start(StoredPrivacy privacy) {
  const std::lock_guard lock(mutex_);
  require(!status_.running, "the files are being wiped already");
  require(!privacy.unknown, "the privacy masks cannot be read");
  status_ = {.running = true};
  thread_ = std::jthread([this, privacy = std::move(privacy)](const std::stop_token& stop) { run(privacy, stop); });
}

Wiper::Status Wiper::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Wiper::run(const StoredPrivacy& privacy, const std::stop_token& stop) {
  const auto count = [&] {
    if (stop.stop_requested()) throw Error("the service is stopping");
    const std::lock_guard lock(mutex_);
    ++status_.checked;
  };
  const auto attempt = [&](const fs::path& path, const auto& wipe) {
    try {
      if (fs::exists(path) && !stop.stop_requested()) wipe();
    } catch (const std::exception& error) {
      const std::lock_guard lock(mutex_);
      if (status_.error.empty()) status_.error = error.what();
    }
  };
  for (const auto& [camera, masks] : privacy.masks) {
    std::error_code absent;
    const std::vector<fs::path> taught(fs::directory_iterator(teaching_folder(data_.path(), camera), absent), {});
    for (const fs::path& file : taught) {
      if (file.extension() != ".frame") continue;
      attempt(file, [&] {
        count();
        write_frame(file, read_frame(file, masks, true));
      });
    }
    const fs::path student = learned_file(data_.path(), camera);
    attempt(student, [&] {
      count();
      distill::Learned learned = distill::Learned::load(student);
      learned.samples = distill::with_masks_hidden(learned.samples, masks);
      learned.save(student);
    });
  }
  attempt(names_.groups_path(), [&] {
    names_.change_thumbnails(
        [&](const discover::Member& track, const discover::Footage& footage, const std::string& jpeg) {
          count();
          if (privacy.masks.contains(footage.input) && footage.frame.width <= 0 && !privacy.size_of(footage.input))
            throw Error("the camera {} must be online, for its older thumbnails to be wiped", footage.input);
          return privacy.thumbnail(track, footage, jpeg);
        });
  });
  attempt(data_.events_file(), [&] {
    edit_snapshots(data_.events_file(), {std::from_range, std::views::keys(privacy.masks)},
                   [&](const std::string& camera, const std::string& jpeg) {
                     count();
                     return privacy.snapshot(camera, jpeg);
                   });
  });
  const std::lock_guard lock(mutex_);
  status_.running = false;
}

}  // namespace stillwatch::service
