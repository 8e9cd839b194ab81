#include <algorithm>
#include <format>
#include <nlohmann/json.hpp>

#include "stillwatch/events/clock.h"
#include "stillwatch/service/api/routes.h"
#include "stillwatch/service/config/section.h"
#include "stillwatch/service/service.h"
#include "stillwatch/service/store/records.h"

namespace stillwatch::service::api {
namespace {

using Cursor = EventHistory::Cursor;
using http::Request;
using http::Response;

constexpr int kMaxPage = 1000;
constexpr size_t kMaxCountRows = 50000;

std::optional<double> time_of(const Request& request, const std::string& name) {
  const std::optional<std::string> text = request.text(name);
  if (!text) return std::nullopt;
  const std::optional<double> time = http::number_in(*text) ? http::number_in(*text) : events::parse_clock(*text);
  require(time && *time >= 0 && *time < 1e11,
          "\"{}\" must be seconds since 1970, or a time such as 2026-03-01T07:30:00Z", name);
  return time;
}

/// `others` are the route's parameters besides the filter's.
EventFilter filter_of(const Request& request, std::vector<std::string> others) {
  EventFilter filter;
  for (const auto& [name, value] : request.query) {
    if (std::ranges::contains(kFacets, name) && !value.empty()) filter.values[name].push_back(value);
    if (name == "kind" && !value.empty() && !std::ranges::contains(events::kKindNames, value)) {
      const std::vector<std::string> kinds(events::kKindNames.begin(), events::kKindNames.end());
      throw UsageError("there is no such kind{}", suggestion(value, kinds));
    }
  }
  others.append_range(kFacets);
  others.insert(others.end(), {"alarm", "since", "until"});
  request.allow_parameters(others);
  filter.alarm = request.flag("alarm");
  filter.since = time_of(request, "since").value_or(filter.since);
  filter.until = time_of(request, "until").value_or(filter.until);
  return filter;
}

std::optional<Cursor> cursor_of(const Request& request) {
  const std::optional<std::string> text = request.text("before");
  if (!text) return std::nullopt;
  const size_t dash = text->find('-');
  const double milliseconds = http::number_in(text->substr(0, dash)).value_or(-1);
  const double id = http::number_in(text->substr(dash + 1)).value_or(-1);
  require(dash != std::string::npos && milliseconds >= 0 && milliseconds < 1e15 && id >= 0 && id < 1e15,
          "\"before\" must be the \"next\" of an earlier page");
  return Cursor{static_cast<int64_t>(milliseconds), static_cast<int64_t>(id)};
}

Response page(const EventHistory& history, const Request& request) {
  const auto limit = static_cast<int>(request.number("limit", 1, kMaxPage).value_or(100));
  auto events = history.page(filter_of(request, {"limit", "before"}), cursor_of(request), limit + 1);
  std::string next = "null";
  if (std::ssize(events) > limit) {
    events.pop_back();
    next = std::format("\"{}-{}\"", events.back().place.milliseconds, events.back().place.id);
  }
  std::string body = R"({"events":[)";
  for (const auto& event : events) body.append(&event == events.data() ? "" : ",").append(event.record);
  body += std::format("],\"next\":{}}}\n", next);
  return {200, "application/json", std::move(body)};
}

Response csv(const EventHistory& history, const Request& request) {
  // The byte-order mark tells Excel that it is UTF-8.
  auto next_part = [&history, filter = filter_of(request, {}), before = std::optional<Cursor>(),
                    header = "\xEF\xBB\xBF" + std::string(kEventsCsvHeader)]() mutable -> std::optional<std::string> {
    std::string rows = std::exchange(header, "");
    for (const auto& event : history.page(filter, before, 5 * kMaxPage)) {
      rows += csv_row_of(event.record);
      before = event.place;
    }
    return rows.empty() ? std::nullopt : std::optional(rows);
  };
  return {.type = "text/csv; charset=utf-8",
          .headers = {{"Content-Disposition", "attachment; filename=events.csv"}},
          .stream = next_part};
}

Response snapshot(Service& service, const Request& request) {
  const double id = http::number_in(request.path.at("id")).value_or(0);
  require_masks(service);
  const StoredPrivacy privacy = service.site().stored_privacy();
  const auto stored = id > 0 && id < 1e15 ? service.history().snapshot(static_cast<int64_t>(id)) : std::nullopt;
  if (!stored) throw http::Refusal(404, "there is no such snapshot");
  return {200, "image/jpeg", privacy.snapshot(stored->camera, stored->jpeg)};
}

Response counts(const EventHistory& history, const Request& request) {
  const double interval = request.number("interval", 1, 1e10).value_or(900);
  std::vector<std::string> by;
  for (const auto& [name, value] : request.query) {
    if (name != "by" || value.empty()) continue;
    require(std::ranges::contains(kFacets, value), "events cannot be counted by that{}", suggestion(value, kFacets));
    by.push_back(value);
  }
  const EventFilter filter = filter_of(request, {"interval", "by"});
  Json rows = Json::array();
  for (const EventHistory::Count& count : history.counts(filter, interval, kMaxCountRows, by.empty() ? kFacets : by)) {
    Json row = object_with_room(kFacets.size() + 3);
    row["start"] = count.start;
    row["count"] = count.count;
    for (size_t i = 0; i < kFacets.size(); ++i) {
      if (!count.facets[i].empty()) row[kFacets[i]] = count.facets[i];
    }
    if (count.mean_dwell) row["mean_dwell"] = rounded(*count.mean_dwell, 1);
    rows.push_back(std::move(row));
  }
  return Response::json(rows);
}

Response facets(const EventHistory& history, const Request& /*request*/) { return Response::json(history.facets()); }

}  // namespace

void add_event_routes(http::Router& router, Service& service) {
  const auto with = [&](auto handler) { return std::bind_front(handler, std::cref(service.history())); };
  router.add("GET", "/api/events", with(page));
  router.add("GET", "/api/events.csv", with(csv));
  router.add("GET", "/api/events/counts", with(counts));
  router.add("GET", "/api/events/facets", with(facets));
  router.add("GET", "/api/events/{id}/snapshot.jpg", std::bind_front(snapshot, std::ref(service)));
}

}  // namespace stillwatch::service::api
