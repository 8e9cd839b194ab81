// Says of a video how fast things move, what they are, and what state the scene is in.
//
//   describe VIDEO SCENE_MODEL [DETECTOR]

#include <stillwatch/flow/farneback.h>
#include <stillwatch/pipeline/locator.h>
#include <stillwatch/pipeline/scene_job.h>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace sw = stillwatch;

namespace {

void print_flow(const std::string& video) {
  sw::ThreadPool pool;
  sw::flow::Farneback farneback;
  sw::media::Reader reader(video);
  float fastest = 0;
  while (const auto frame = reader.next()) {
    const cv::Mat grey = frame->picture->grey(frame->picture->size());
    const sw::flow::Field* field = farneback.next(sw::flow::view_of(grey), pool);
    if (field == nullptr) continue;  // The first frame has no flow.
    for (size_t i = 0; i < field->u.size(); ++i) fastest = std::max(fastest, std::hypot(field->u[i], field->v[i]));
  }
  std::cout << "flow: up to " << fastest << " pixels a frame\n";
}

void print_objects(const std::string& video, const char* detector) {
  sw::pipeline::LocateOptions options;
  if (detector != nullptr) options.detector.name = detector;
  for (const sw::Located& located : sw::pipeline::Locator(options).run(video)) {
    for (const sw::Object& object : located.objects) {
      std::cout << "locate: " << object.label.value_or("something") << " at x = " << object.box.left << " after "
                << located.time << " s\n";
    }
  }
}

void print_state(const std::string& video, const std::string& model) {
  sw::pipeline::ClassifyJob job;
  job.inputs = {video};
  job.model = std::make_shared<sw::scene::Model>(sw::scene::Model::load(model));
  std::string verdict;
  const auto keep_last = [&](const sw::pipeline::BatchInput& /*input*/, const sw::scene::Reading& reading) {
    verdict = job.model->name_of(reading.steady.state);
  };
  for (const std::string& failure : sw::pipeline::run_job(job, keep_last)) throw std::runtime_error(failure);
  std::cout << "classify: " << verdict << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3 && argc != 4) {
    std::cerr << "usage: describe VIDEO SCENE_MODEL [DETECTOR]\n";
    return 2;
  }
  try {
    print_flow(argv[1]);
    print_objects(argv[1], argv[3]);
    print_state(argv[1], argv[2]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
