#include "stillwatch/track/mosaic.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

namespace stillwatch::track {
namespace {

constexpr int kStride = 32;
/// DETR's boxes are loose in a smaller image, however large the objects in it.
constexpr int kLeastSide = 384;
constexpr size_t kMaxTiles = 4;
/// A seam confuses the detector, so one window may cost this much more than the two that it replaces.
constexpr float kJoinAllowance = 2.5F;

float pixels_of(const Window& window) { return window.area.area() * window.scale * window.scale; }
Window joined(const Window& a, const Window& b) { return {hull(a.area, b.area), std::max(a.scale, b.scale)}; }
int round_up(float side) { return std::max(kLeastSide, kStride * cvCeil(side / kStride - 0.25F)); }

void join_where_cheaper(std::vector<Window>& windows) {
  // Joins the cheapest pair again and again, which is cubic, so a crowd is simply one window.
  constexpr size_t kCrowd = 64;
  while (windows.size() > 1) {
    std::pair<size_t, size_t> best{0, windows.size() - 1};
    float least = windows.size() > kCrowd ? 0 : std::numeric_limits<float>::max();
    for (size_t i = 0; i < windows.size() && least > 0; ++i) {
      for (size_t j = i + 1; j < windows.size(); ++j) {
        float ratio = pixels_of(joined(windows[i], windows[j])) / (pixels_of(windows[i]) + pixels_of(windows[j]));
        if (!intersection(windows[i].area, windows[j].area).empty()) ratio = 0;  // Or an object would be seen twice.
        if (ratio < least) std::tie(least, best) = std::pair(ratio, std::pair(i, j));
      }
    }
    if (least > kJoinAllowance && windows.size() <= kMaxTiles) return;
    windows[best.first] = joined(windows[best.first], windows[best.second]);
    windows.erase(windows.begin() + static_cast<std::ptrdiff_t>(best.second));
  }
}

/// Slots for the windows, tallest first, in rows of this width, stretched to leave no gap.
std::vector<cv::Rect> shelve(const std::vector<Window>& windows, int width) {
  std::vector<cv::Rect> slots;
  for (const Window& window : windows) {
    cv::Rect slot(0, 0, std::clamp(cvRound(window.area.width * window.scale), 1, width),
                  std::max(cvRound(window.area.height * window.scale), 1));
    if (!slots.empty() && slots.back().br().x + slot.width <= width) {
      slot = {slots.back().br().x, slots.back().y, slot.width, slots.back().height};
    } else if (!slots.empty()) {
      slots.back().width = width - slots.back().x;
      slot.y = slots.back().br().y;
    }
    slots.push_back(slot);
  }
  slots.back().width = width - slots.back().x;
  const int last_row = slots.back().y;
  const int height = std::max(round_up(slots.back().br().y), kStride * (last_row / kStride + 1));
  for (cv::Rect& slot : slots) {
    if (slot.y == last_row) slot.height = height - last_row;
  }
  return slots;
}

}  // namespace

Mosaic::Mosaic(std::vector<Window> windows, Size picture, int max_pixels) : picture_(picture) {
  for (Window& window : windows) window.area = intersection(window.area, Box::covering(picture));
  join_where_cheaper(windows);
  std::ranges::stable_sort(windows, std::greater{}, [](const Window& w) { return w.area.height * w.scale; });
  pack(windows);
  while (size_.area() > std::max(max_pixels, kLeastSide * kLeastSide)) {
    const float shrink = std::min(0.98F, std::sqrt(1.05F * max_pixels / size_.area()));
    for (Window& window : windows) window.scale *= shrink;
    pack(windows);
  }
}

void Mosaic::pack(const std::vector<Window>& windows) {
  float widest = 0;
  float total = 0;
  for (const Window& window : windows) {
    widest = std::max(widest, window.area.width * window.scale);
    total += window.area.width * window.scale;
  }
  std::vector<cv::Rect> slots;
  for (int width = round_up(widest); width <= round_up(total + (windows.size() > 1 ? kStride : 0)); width += kStride) {
    std::vector<cv::Rect> tried = shelve(windows, width);
    if (slots.empty() || width * tried.back().br().y < size_.area()) {
      slots = std::move(tried);
      size_ = {width, slots.back().br().y};
    }
  }
  tiles_.clear();
  for (size_t i = 0; i < windows.size(); ++i) {
    // Spare room in a slot shows more of the surroundings; a slot a little short is squeezed into.
    const auto& [area, scale] = windows[i];
    const int width = std::clamp(cvCeil(std::max(slots[i].width / scale, area.width)), 1, picture_.width);
    const int height = std::clamp(cvCeil(std::max(slots[i].height / scale, area.height)), 1, picture_.height);
    const int left = std::clamp(cvRound(area.centre().x - width / 2.0), 0, picture_.width - width);
    const int top = std::clamp(cvRound(area.centre().y - height / 2.0), 0, picture_.height - height);
    const cv::Size shown(std::min(slots[i].width, cvCeil(1.25F * width * scale)),
                         std::min(slots[i].height, cvCeil(1.25F * height * scale)));
    tiles_.push_back({{left, top, width, height}, {slots[i].tl(), shown}});
  }
}

cv::Mat Mosaic::render(const image::Picture& picture) const {
  cv::Mat canvas(size_.height, size_.width, CV_8UC3, cv::Scalar::all(114));
  for (const auto& [source, place] : tiles_)
    picture.rgb_part(source, {place.width, place.height}).copyTo(canvas(place));
  return canvas;
}

bool Mosaic::shows_whole(const Tile& tile, const Box& box) const {
  const float margin = 2.0F * tile.source.width / tile.place.width;
  const Box around = intersection(box.grown(margin, margin), Box::covering(picture_));
  return share_inside(around, image::box_of(tile.source)) > 0.9999F;
}

std::vector<Object> Mosaic::to_picture(std::vector<Object> objects) const {
  std::vector<Object> placed;
  for (Object& object : objects) {
    const auto tile = std::ranges::find_if(
        tiles_, [&](const Tile& t) { return share_inside(object.box, image::box_of(t.place)) > 0.8F; });
    if (tile == tiles_.end()) continue;
    object.box = intersection(object.box, image::box_of(tile->place))
                     .moved(-tile->place.x, -tile->place.y)
                     .rescaled({tile->place.width, tile->place.height}, {tile->source.width, tile->source.height})
                     .moved(tile->source.x, tile->source.y);
    if (shows_whole(*tile, object.box)) placed.push_back(std::move(object));
  }
  return placed;
}

float Mosaic::scale_at(const Box& box) const {
  float scale = 0;
  for (const Tile& tile : tiles_) {
    if (shows_whole(tile, box)) scale = std::max(scale, static_cast<float>(tile.place.width) / tile.source.width);
  }
  return scale;
}

}  // namespace stillwatch::track
