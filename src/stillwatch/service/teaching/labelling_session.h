#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "stillwatch/service/cameras/frame_observer.h"
#include "stillwatch/service/teaching/label_queue.h"

namespace stillwatch::service {

/// Teaches one camera its scene states: gathers frames, takes labels, trains, and switches models. Any thread may call
/// it. A change is on the disk when the call returns, and one that cannot be made is a UsageError.
class LabellingSession {
 public:
  enum class Work { train, refeed };
  struct Job {
    Work work = Work::train;
    std::string step;
    double share = 0;  ///< Of the step that is done.
    /// Once it has ended, one of these is set.
    std::optional<fit::Refeed::Outcome> outcome;
    std::string error;
  };
  struct Status {
    LabelSet label_set;
    std::vector<int> queue;  ///< See LabelQueue.
    std::map<int, StatePrediction> predictions;
    std::optional<Job> job;  ///< The newest.
    std::string problem;     ///< Why frames cannot be gathered.
  };

  LabellingSession(std::string camera, const std::filesystem::path& data, Site& site, nets::RuntimeOptions runtime);

  bool is_gathering() const;
  Status status() const;
  /// With the privacy masks applied. Null if there is no such frame.
  std::shared_ptr<const image::Picture> picture(int frame) const;

  /// For one thread only.
  void see(const FrameObserver::Look& look);

  /// Starts the gathering. See LabelSet::set_states.
  void set_up(std::vector<std::string> states, const std::map<std::string, std::string>& renamed, Region region);
  /// Removes the states, the frames and the models.
  void forget();
  /// With a taught model in use, a label that it disagrees with starts reFeed.
  void label(int frame, const std::string& state);
  /// Keeps what the camera shows now, with this label.
  void label_present(const std::string& state);
  void remove(int frame);

  /// Starts to train a candidate on all labels.
  void train();
  void adopt_candidate();
  /// Swaps the model in use and the previous one. The one before the first taught model is the configuration's, or
  /// none.
  void restore();

 private:
  std::shared_ptr<const CameraPlan> plan() const;
  void gather(const scene::FramePair& pair, const CameraState& state);
  void classify_waiting();
  void run(const std::stop_token& stop);
  fit::Refeed::Outcome carry_out(Work work, const Progress& progress);

  // These need the lock.
  void commit(LabelSet label_set);
  void install(const std::optional<LabelSet::Model>& model);
  void start(Work work);
  void refeed_if_wrong(int frame, const std::string& state);

  const std::string camera_;
  const LabelSetFolder folder_;
  const std::filesystem::path installed_;
  Site& site_;
  const nets::RuntimeOptions runtime_;
  scene::FramePairSampler sampler_{scene::FramePairOptions()};

  mutable std::mutex mutex_;
  LabelSet label_set_;
  /// The masks that the queue's sketches have.
  std::vector<Region> privacy_;
  LabelQueue queue_;
  std::optional<scene::FramePair> present_;
  std::string problem_;
  std::set<Work> wanted_;
  std::optional<Job> job_;
  bool working_ = false;
  std::jthread worker_;
};

}  // namespace stillwatch::service
