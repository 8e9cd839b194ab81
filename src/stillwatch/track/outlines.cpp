#include "stillwatch/track/outlines.h"

#include <algorithm>
#include <ranges>

#include "stillwatch/core/assignment.h"
#include "stillwatch/track/follower.h"
#include "stillwatch/track/motion/blobs.h"

namespace stillwatch::track {
namespace {

/// Bounds the work in a blizzard. The largest pieces are kept.
constexpr size_t kMaxBlobs = 600;

float overlap(const Box& a, const Box& b) { return std::max(share_inside(a, b), share_inside(b, a)); }

class ForegroundMatcher {
 public:
  ForegroundMatcher(Tracks& tracks, const Motion& motion, const Parameters& parameters)
      : tracks_(tracks), motion_(motion), parameters_(parameters) {}

  /// Returns the boxes whose foreground is thereby explained.
  std::vector<Box> outline_named(const std::vector<Blob>& blobs) {
    std::vector<Box> explained;
    for (Track& track : tracks_) {
      if (!is_named_mover(track)) continue;
      outline_named(track, blobs);
      const float halo = parameters_.halo * size_of(track.box()) + 1;
      explained.push_back(track.box().grown(halo, halo));
    }
    return explained;
  }

  void outline_unnamed(std::vector<Blob> blobs) {
    blobs.resize(std::min(blobs.size(), kMaxBlobs));
    for (Track& track : tracks_) {
      if (track.state == State::parked || is_named_mover(track)) continue;
      waiting_.push_back(&track);
      if (track.state == State::moving) parents_.push_back(track);
    }
    spare_ = std::move(blobs);
    match_by_overlap();
    for (Track& track : tracks_) {
      if (is_named_mover(track)) waiting_.push_back(&track);
    }
    match_leaps();
    start_candidates();
  }

 private:
  bool is_named_mover(const Track& track) const { return track.state == State::moving && track.is_named(parameters_); }

  /// Its outline is the pieces that lie in it, unless one of them holds another object too.
  void outline_named(Track& track, const std::vector<Blob>& blobs) const {
    const Box box = track.box();
    std::optional<Box> outline;
    for (const Blob& blob : blobs) {
      if (overlap(blob.box, box) <= 0.5F) continue;
      if (!outline) track.outline.edge = blob.edge;
      outline = hull(outline.value_or(blob.box), blob.box);
    }
    if (!outline || iou(*outline, box) < parameters_.outline_iou) return;
    const bool shared = std::ranges::any_of(tracks_, [&](const Track& other) {
      return &other != &track && is_named_mover(other) && share_inside(other.box(), *outline) > 0.15F;
    });
    if (shared) return;
    track.outline.box = *outline;
    track.outline.seen_at = track.measured_at = motion_.time;
    const Box within = track.outline.detection_within.value_or(Box{0, 0, 1, 1});
    track.filter.correct(within.scaled(outline->width, outline->height).moved(outline->left, outline->top),
                         parameters_.outline_noise);
  }

  void note_outline(Track& track, const Blob& blob) const {
    track.outline.box = blob.box;
    track.outline.edge = blob.edge;
    track.outline.seen_at = motion_.time;
  }

  void match_by_overlap() {
    const std::vector<Box> boxes(std::from_range, waiting_ | std::views::transform(&Track::box));
    const auto fit = [&](int t, int b) {
      if (overlap(boxes[t], spare_[b].box) < 0.3F) return 0.0;
      const double shared = iou(boxes[t], spare_[b].box);
      if (waiting_[t]->state == State::lost) return shared > parameters_.strong_iou ? shared + 0.5 : 0;
      return shared + (waiting_[t]->state == State::moving ? 1 : 0);
    };
    std::vector<std::pair<Track*, Blob>> pairs;
    for (const auto [t, b] : best_assignment(std::ssize(waiting_), std::ssize(spare_), fit)) {
      pairs.emplace_back(std::exchange(waiting_[t], nullptr), std::exchange(spare_[b], {}));
    }
    drop_matched();
    for (auto& [track, blob] : pairs) {
      note_outline(*track, blob);
      if (!shares(*track, blob)) fit_to(*track, blob.box);
    }
  }

  /// Whether other objects have run into this blob. Each then goes on by its own template, unless it turns out to be a
  /// piece of the same thing.
  bool shares(Track& track, const Blob& blob) {
    bool shared = false;
    for (Track* other : waiting_) {
      if (other->state != State::moving || share_inside(other->box(), blob.box) < 0.5F) continue;
      const Point a = track.filter.velocity();
      const Point b = other->filter.velocity();
      const bool in_step = length_of({a.x - b.x, a.y - b.y}) < 0.25F * std::max(length_of(a), length_of(b));
      const bool is_piece =
          in_step && (overlap(track.box(), other->box()) > 0.7F ||
                      motion_.time - std::max(track.born_at, other->born_at) < parameters_.park_seconds);
      if (is_piece) {
        if (other->id < track.id) std::swap(track.id, other->id);
        track.filter.place(hull(track.box(), other->box()));
      } else {
        note_outline(*other, blob);
        shared = true;
      }
    }
    return shared;
  }

  /// Fits a track to its blob, and to those of the spare blobs that are pieces of it.
  void fit_to(Track& track, Box outline) {
    const Box box = track.box();
    const float gap = parameters_.halo * size_of(box);
    float filled = outline.area();
    std::erase_if(spare_, [&](const Blob& blob) {
      const Box& piece = blob.box;
      if (share_inside(piece, box) < 0.5F || intersection(piece.grown(gap, gap), outline).empty()) return false;
      // Two objects that part leave the corners of their common box empty; the pieces of one do not.
      if (piece.area() > 0.15F * outline.area() && hull(outline, piece).area() > 1.35F * (filled + piece.area()))
        return false;
      outline = hull(outline, piece);
      filled += piece.area();
      return true;
    });
    const bool cut = is_cut(outline, motion_.size());
    if (!track.evidence.confirmed && !cut && iou(outline, box) < 0.45F) track.evidence = {};
    if (track.evidence.confirmed && !cut && track.measured_at == motion_.time) {
      // What sticks out for one look is rain or a passer-by. Real growth lasts, and gets there in a few looks.
      const float growth = 0.08F * size_of(box) + 1;
      if (const Box bounded = intersection(outline, box.grown(growth, growth)); !bounded.empty()) outline = bounded;
    }
    if (track.history.detections > 0 && (track.state == State::candidate || track.is_named(parameters_)))
      return;  // The detector's box is the better.
    if (track.evidence.confirmed && !cut) {
      track.filter.correct(outline, parameters_.outline_noise);
    } else {
      track.filter.place(outline);
    }
    track.measured_at = motion_.time;
  }

  /// What moves further than its length between looks overlaps nothing. It is known by its shape and pixels.
  void match_leaps() {
    const auto fit = [&](int t, int b) -> double {
      const Track& track = *waiting_[t];
      const Box before = track.reference.box;
      const Box& now = spare_[b].box;
      const double last_look = motion_.time - 1.5 * motion_.seconds;
      const bool is_new =
          track.state == State::candidate && track.history.detections == 0 && track.outline.seen_at >= last_look;
      const bool is_adrift = track.measured_at < motion_.time && track.measured_at >= last_look;
      if (!(is_new || is_adrift) || !can_leap(now, motion_.size(), parameters_)) return 0;
      const Point step = step_between(before, now);
      if (length_of(step) > parameters_.top_speed * size_of(now)) return 0;
      if (is_cut(before, motion_.size())) {
        // Only a part of it was in view, so only its breadth across the way can be compared.
        const auto [a, c] = std::abs(step.x) > std::abs(step.y) ? std::pair(before.height, now.height)
                                                                : std::pair(before.width, now.width);
        return std::min(a, c) > 0.85F * std::max(a, c) && before.area() < 1.2F * now.area() ? parameters_.same_look : 0;
      }
      if (iou(before.moved(step.x, step.y), now) < 0.6F) return 0;
      const float alike = correlation(track.reference, motion_.grey(), now);
      return alike > parameters_.same_look ? alike : 0;
    };
    for (const auto [t, b] : best_assignment(std::ssize(waiting_), std::ssize(spare_), fit)) {
      Track& track = *std::exchange(waiting_[t], nullptr);
      const Blob blob = std::exchange(spare_[b], {});
      track.filter = BoxFilter(Box::around(track.reference.box.centre(), blob.box.width, blob.box.height));
      take_step(track, blob.box, parameters_.step_noise, motion_, parameters_);
      note_outline(track, blob);
    }
    drop_matched();
  }

  void drop_matched() {
    std::erase(waiting_, nullptr);
    std::erase_if(spare_, [](const Blob& blob) { return blob.box.empty(); });
  }

  void start_candidates() {
    waiting_.clear();
    for (const Blob& blob : spare_) {
      // A parked object's own stirring is no other object, but a truck beside an airliner is.
      const auto stirs = [&](const Track& track) {
        return track.state == State::parked && share_inside(blob.box, track.box().grown(2, 2)) > 0.8F &&
               (blob.box.area() > parameters_.much_smaller * track.box().area() || track.history.votes.empty() ||
                is_person(track.label()));
      };
      if (std::ranges::any_of(tracks_, stirs)) continue;
      Track track(blob.box, motion_.time);
      note_outline(track, blob);
      // One that has parted from a travelling object has travelled as far.
      for (const Track& parent : parents_) {
        if (share_inside(blob.box, parent.box()) < 0.7F ||
            blob.box.area() < parameters_.much_smaller * parent.box().area())
          continue;
        track.evidence = parent.evidence;
        track.filter = parent.filter;
        track.filter.place(blob.box);
        track.has_velocity = parent.has_velocity;
      }
      tracks_.push_back(std::move(track));
    }
  }

  Tracks& tracks_;
  const Motion& motion_;
  const Parameters& parameters_;
  std::vector<Track*> waiting_;
  std::vector<Blob> spare_;
  /// The unnamed objects, as they were before they were fitted to their blobs.
  Tracks parents_;
};

}  // namespace

bool can_leap(const Box& box, Size frame, const Parameters& parameters) {
  return size_of(box) >= parameters.massive_size / 2 * size_of(Box::covering(frame));
}

void match_foreground(Tracks& tracks, const Motion& motion, const Planes& background, const Parameters& parameters) {
  ForegroundMatcher matcher(tracks, motion, parameters);
  std::vector<Blob> blobs = find_blobs(motion, background, {});
  if (const std::vector<Box> explained = matcher.outline_named(blobs); !explained.empty())
    blobs = find_blobs(motion, background, explained);
  matcher.outline_unnamed(std::move(blobs));
  for (Track& track : tracks) {
    if (track.state != State::parked) track.outline.fill = share_set(motion.foreground, track.box());
  }
}

}  // namespace stillwatch::track
