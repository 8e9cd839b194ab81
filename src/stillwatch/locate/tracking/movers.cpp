#include "stillwatch/locate/tracking/movers.h"

#include <algorithm>
#include <span>

#include "stillwatch/locate/motion/blobs.h"

namespace stillwatch::locate {
namespace {

/// Bounds the work in a blizzard. The largest pieces are kept.
constexpr size_t kMaxBlobs = 600;

float overlap(const Box& a, const Box& b) { return std::max(share_inside(a, b), share_inside(b, a)); }

/// The unnamed tracks that a blob is made of: all the objects under it, or else the one candidate that fits it best.
std::vector<size_t> owners_of(const Box& blob, const Tracks& tracks) {
  std::vector<size_t> objects;
  std::optional<size_t> candidate;
  for (size_t i = 0; i < tracks.size(); ++i) {
    const Track& track = tracks[i];
    if (track.is_named() || track.parked || overlap(track.box, blob) < 0.3F) continue;
    if (track.journey.confirmed) {
      if (!track.lost_at || iou(track.box, blob) > 0.25F) objects.push_back(i);
    } else if (!candidate || iou(track.box, blob) > iou(tracks[*candidate].box, blob)) {
      candidate = i;
    }
  }
  if (std::ranges::any_of(objects, [&](size_t i) { return !tracks[i].lost_at; })) {
    std::erase_if(objects, [&](size_t i) { return tracks[i].lost_at.has_value(); });
  }
  if (objects.empty() && candidate) objects.push_back(*candidate);
  return objects;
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

/// Fits a track to the pieces that are its alone, and returns those that lie too far from the rest to be part of it.
std::vector<Box> fit_to(Track& track, std::vector<Box> pieces, const Motion& motion) {
  std::ranges::sort(pieces, std::greater{}, [&](const Box& piece) { return intersection(piece, track.box).area(); });
  Box outline = pieces.front();
  std::vector<Box> strays;
  const float gap = 0.15F * size_of(track.box);
  for (const Box& piece : std::span(pieces).subspan(1)) {
    if (share_inside(piece, track.box) > 0.5F && !intersection(piece.grown(gap, gap), outline).empty()) {
      outline = hull(outline, piece);
    } else {
      strays.push_back(piece);
    }
  }
  // A sudden change of size is more often a pole in front, or a neighbour, than the object.
  const Box visible = intersection(track.box, Box::covering(motion.size()));
  const bool at_border = share_inside(outline.grown(2, 2), Box::covering(motion.size())) < 0.999F;
  const bool plausible = !track.journey.confirmed || at_border || iou(outline, visible) > 0.55F;
  track.box = blended(visible.empty() ? outline : visible, outline, plausible ? 1 : 0.4F);
  track.fitted_at = motion.time;
  track.lost_at.reset();
  return strays;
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

  std::vector<std::vector<Box>> pieces(tracks.size());
  std::vector<bool> shares(tracks.size());
  std::vector<Box> fresh;
  for (const Box& blob : blobs) {
    const std::vector<size_t> owners = owners_of(blob, tracks);
    if (owners.empty()) fresh.push_back(blob);
    if (owners.size() == 1 && !shares[owners.front()]) pieces[owners.front()].push_back(blob);
    if (owners.size() < 2) continue;
    share_out(blob, owners, tracks);
    join_companions(owners, tracks, motion);
    for (const size_t i : owners) shares[i] = true;
  }
  for (size_t i = 0; i < pieces.size(); ++i) {
    Track& track = tracks[i];
    if (!pieces[i].empty() && !shares[i]) {
      std::ranges::copy(fit_to(track, pieces[i], motion), std::back_inserter(fresh));
      track.outlined_at = motion.time;
    } else if (shares[i]) {
      track.outlined_at = motion.time;
    }
  }
  for (const Box& blob : fresh) {
    const auto holds = [&](const Track& track) {
      return track.parked && track.is_object() && !track.lost_at && share_inside(blob, track.box.grown(2, 2)) > 0.8F;
    };
    if (std::ranges::none_of(tracks, holds)) tracks.push_back(start_track(blob, motion.time));
  }
}

float journey_progress(const Track& track, const Restlessness& restlessness, Size frame) {
  const Journey& journey = track.journey;
  const float distance = length_of(journey.travel);
  if (distance < 0.85F * journey.path) return 0;
  const float scene = size_of(Box::covering(frame));
  const float needed = std::clamp(0.2F * size_of(track.box), 0.008F * scene, 0.04F * scene);
  // What the detector has named, however faintly, needs less.
  const float unrest = track.opinion.sightings > 0 ? 0 : std::min(restlessness.at(track.box) * 0.5F, 5.0F);
  return std::min(distance / (needed * (1 + unrest)), journey.steps / (2 + unrest / 2));
}

}  // namespace stillwatch::locate
