#include "stillwatch/track/movers.h"

#include <algorithm>
#include <span>

#include "stillwatch/core/assignment.h"
#include "stillwatch/track/motion/blobs.h"

namespace stillwatch::track {
namespace {

/// Bounds the work in a blizzard. The largest pieces are kept.
constexpr size_t kMaxBlobs = 600;

/// The travel that shows something to be an object: this share of its own size, within these shares of the frame's.
constexpr float kTravelInSizes = 0.2F;
constexpr float kLeastTravel = 0.008F;
constexpr float kMostTravel = 0.04F;
/// Travel over the length of the path.
constexpr float kStraight = 0.85F;
/// Clutter multiplies the travel that is needed by at most one plus this.
constexpr float kMostClutter = 5;

float overlap(const Box& a, const Box& b) { return std::max(share_inside(a, b), share_inside(b, a)); }

bool is_outlined(const Track& track) { return !track.is_named() && !track.parked; }

/// For each blob, the tracks that it is made of: first the one that fits it best, then any objects with no blob of
/// their own that lie in it.
std::vector<std::vector<size_t>> owners_of(const std::vector<Box>& blobs, const Tracks& tracks) {
  const auto fit = [&](int t, int b) {
    const Track& track = tracks[t];
    if (!is_outlined(track) || overlap(track.box, blobs[b]) < 0.3F) return 0.0;
    const double shared = iou(track.box, blobs[b]);
    if (track.lost_at) return shared > 0.25 ? shared : 0;
    return shared + (track.evidence.confirmed ? 1 : 0);
  };
  std::vector<std::vector<size_t>> owners(blobs.size());
  std::vector<bool> placed(tracks.size());
  for (const auto [t, b] : best_assignment(static_cast<int>(tracks.size()), static_cast<int>(blobs.size()), fit)) {
    owners[b].push_back(t);
    placed[t] = true;
  }
  for (size_t t = 0; t < tracks.size() && !blobs.empty(); ++t) {
    const Track& track = tracks[t];
    if (placed[t] || !is_outlined(track) || !track.evidence.confirmed || track.lost_at) continue;
    const auto holds = [&](const Box& blob) { return share_inside(track.box, blob); };
    const auto blob = std::ranges::max_element(blobs, {}, holds);
    if (holds(*blob) > 0.5F) owners[blob - blobs.begin()].push_back(t);
  }
  for (std::vector<size_t>& group : owners) std::ranges::sort(group);
  return owners;
}

/// Where several objects make one blob, each of its sides belongs to the outermost of them.
void share_out(const Box& blob, const std::vector<size_t>& owners, Tracks& tracks) {
  Box all = tracks[owners.front()].box;
  for (const size_t i : owners) all = hull(all, tracks[i].box);
  for (const size_t i : owners) {
    Box& box = tracks[i].box;
    const auto pull = [&](bool outermost, float gap) {
      return outermost && std::abs(gap) < 0.25F * size_of(box) ? gap / 2 : 0;
    };
    const float dx = pull(box.left <= all.left, blob.left - box.left) +
                     pull(box.right() >= all.right() - 0.01F, blob.right() - box.right());
    const float dy = pull(box.top <= all.top, blob.top - box.top) +
                     pull(box.bottom() >= all.bottom() - 0.01F, blob.bottom() - box.bottom());
    box = box.moved(dx, dy);
    if (const Box inside = intersection(box, blob.grown(1, 1)); inside.area() > 0.5F * box.area()) box = inside;
  }
}

/// Fits a track to its blob, and to those of the `spare` blobs that are pieces of it, which it takes.
void fit_to(Track& track, Box outline, std::vector<Box>& spare, const Motion& motion) {
  const float gap = 0.15F * size_of(track.box);
  float filled = outline.area();
  bool has_split = false;
  std::erase_if(spare, [&](const Box& piece) {
    if (share_inside(piece, track.box) < 0.5F) return false;
    // Two objects that part leave the corners of their common box empty; the pieces of one do not.
    const bool belongs =
        !intersection(piece.grown(gap, gap), outline).empty() &&
        (piece.area() < 0.15F * outline.area() || hull(outline, piece).area() < 1.35F * (filled + piece.area()));
    has_split = has_split || !belongs;
    if (!belongs) return false;
    outline = hull(outline, piece);
    filled += piece.area();
    return true;
  });
  // A sudden change of size is more often a pole in front, or a neighbour, than the object.
  const Box visible = intersection(track.box, Box::covering(motion.size()));
  const bool at_border = share_inside(outline.grown(2, 2), Box::covering(motion.size())) < 0.999F;
  const bool plausible = !track.evidence.confirmed || at_border || has_split || iou(outline, visible) > 0.55F;
  if (!track.evidence.confirmed && !at_border && iou(outline, visible) < 0.45F) track.evidence = {};
  if (track.evidence.confirmed && !at_border && track.fitted_at == motion.time) {
    // What sticks out for one look is rain or a passer-by. Real growth lasts, and gets there in a few looks.
    const float growth = 0.08F * size_of(track.box) + 1;
    if (const Box bounded = intersection(outline, track.box.grown(growth, growth)); !bounded.empty()) outline = bounded;
  }
  track.box = blended(visible.empty() ? outline : visible, outline, plausible ? 1 : 0.4F);
  track.fitted_at = motion.time;
  track.lost_at.reset();
}

/// A travelling object, as it was before it was fitted to its blob.
struct Parent {
  Box box;
  MotionEvidence evidence;
  std::optional<Point> velocity;
};

/// A track for a blob that none had. One that has parted from a travelling object has travelled as far.
Track start_on(const Box& blob, const std::vector<Parent>& parents, double time) {
  Track track = start_track(blob, time);
  for (const Parent& parent : parents) {
    if (share_inside(blob, parent.box) > 0.7F && blob.area() > 0.12F * parent.box.area()) {
      track.evidence = parent.evidence;
      track.velocity = parent.velocity;
    }
  }
  return track;
}

/// Pieces of one object that were found apart, and have now kept together for a while.
void join_companions(const std::vector<size_t>& owners, Tracks& tracks, const Motion& motion) {
  Track& first = tracks[owners.front()];
  for (const size_t i : std::span(owners).subspan(1)) {
    Track& other = tracks[i];
    const Point a = first.velocity.value_or(Point());
    const Point b = other.velocity.value_or(Point());
    const bool in_step = length_of({a.x - b.x, a.y - b.y}) < 0.25F * std::max(length_of(a), length_of(b));
    other.together = in_step ? other.together + motion.seconds : 0;
    const bool is_part = overlap(first.box, other.box) > 0.7F || motion.time - other.born_at < 2;
    if (other.together < 0.5F || !is_part) continue;
    first.box = hull(first.box, other.box);
    other.ended = true;
  }
}

}  // namespace

void outline_movers(Tracks& tracks, const Motion& motion, const cv::Mat& background) {
  std::vector<Box> explained;
  for (const Track& track : tracks) {
    const float margin = 0.15F * size_of(track.box) + 1;
    if (track.is_named() && track.is_moving()) explained.push_back(track.box.grown(margin, margin));
  }
  std::vector<Box> blobs = find_blobs(motion, background, explained);
  std::ranges::stable_sort(blobs, std::greater{}, &Box::area);
  blobs.resize(std::min(blobs.size(), kMaxBlobs));

  const std::vector<std::vector<size_t>> owners = owners_of(blobs, tracks);
  std::vector<Box> spare;
  for (size_t b = 0; b < blobs.size(); ++b) {
    if (owners[b].empty()) spare.push_back(blobs[b]);
  }
  std::vector<Parent> parents;
  for (const Track& track : tracks) {
    if (is_outlined(track) && track.evidence.confirmed && !track.lost_at)
      parents.push_back({track.box, track.evidence, track.velocity});
  }
  for (size_t b = 0; b < blobs.size(); ++b) {
    for (const size_t t : owners[b]) tracks[t].outlined_at = motion.time;
    if (owners[b].size() == 1) fit_to(tracks[owners[b].front()], blobs[b], spare, motion);
    if (owners[b].size() < 2) continue;
    share_out(blobs[b], owners[b], tracks);
    join_companions(owners[b], tracks, motion);
  }
  for (const Box& blob : spare) {
    const auto holds = [&](const Track& track) {
      return track.parked && track.is_object() && !track.lost_at && share_inside(blob, track.box.grown(2, 2)) > 0.8F;
    };
    if (std::ranges::none_of(tracks, holds)) tracks.push_back(start_on(blob, parents, motion.time));
  }
}

bool is_massive(const Track& track, Size frame) {
  return size_of(track.box) > 0.09F * size_of(Box::covering(frame)) && track.fill > 0.5F;
}

float evidence_progress(const Track& track, const ClutterMap& clutter, Size frame) {
  const MotionEvidence& evidence = track.evidence;
  const float distance = length_of(evidence.travel);
  if (distance < kStraight * evidence.path) return 0;
  const float scene = size_of(Box::covering(frame));
  const float needed =
      std::clamp(kTravelInSizes * size_of(track.box),
                 (track.history.misses > 0 ? kTravelAgainstDetector : kLeastTravel) * scene, kMostTravel * scene);
  // What the detector has named needs no more than a still place does.
  float penalty = track.is_named() || is_massive(track, frame)
                      ? 0
                      : std::min(clutter.at(track.box) * 0.5F + clutter.everywhere(), kMostClutter);
  penalty *= std::min(1.0F, 0.04F * scene / size_of(track.box));  // Leaves and drops are small.
  return std::min(distance / (needed * (1 + penalty)), evidence.steps / (2 + 0.8F * penalty));
}

}  // namespace stillwatch::track
