#include <nlohmann/json.hpp>

#include "stillwatch/discover/spread.h"
#include "stillwatch/service/api/path_id.h"
#include "stillwatch/service/api/routes.h"
#include "stillwatch/service/config/section.h"
#include "stillwatch/service/service.h"

namespace stillwatch::service::api {
namespace {

using discover::Catalogue;
using http::Request;
using http::Response;

Json json_of(const discover::Group& group, const Catalogue& catalogue, size_t most_tracks) {
  Json tracks = Json::array();
  for (const discover::Member& member : discover::spread_over(group.members, most_tracks)) {
    tracks.push_back({{"id", member.id},
                      {"camera", catalogue.footage.at(member.footage).input},
                      {"label", text_or_null(member.label.value_or(""))}});
  }
  return {{"id", group.id},
          {"name", text_or_null(group.name.value_or(""))},
          {"size", group.members.size()},
          {"tracks", tracks}};
}

Response list(Naming& naming, const Request& request) {
  request.allow_parameters({"limit", "tracks", "group"});
  const auto limit = static_cast<size_t>(request.number("limit", 0, 10000).value_or(100));
  const auto most_tracks = static_cast<size_t>(request.number("tracks", 0, 10000).value_or(12));
  const std::optional<double> only = request.number("group", 1, kMaxId);
  const std::shared_ptr<const Catalogue> held = naming.cache().catalogue();
  const Catalogue& catalogue = *held;
  Json groups = Json::array();
  size_t unnamed = 0;
  for (const discover::Group& group : catalogue.groups) {
    if (only ? group.id == *only : group.name || unnamed++ < limit) {
      groups.push_back(json_of(group, catalogue, most_tracks));
    }
  }
  return Response::json({{"gathering", naming.is_gathering()},
                         {"problem", text_or_null(naming.problem())},
                         {"total_tracks", catalogue.tracks() - std::ssize(catalogue.waiting)},
                         {"total_groups", catalogue.groups.size()},
                         {"groups", groups}});
}

/// An edit that the catalogue rejects is a client error; a failure to save it is not.
Response edit(Naming& naming, const std::function<void(Catalogue&)>& change) {
  naming.folder().edit([&](Catalogue& catalogue) {
    try {
      change(catalogue);
    } catch (const Error& error) {
      throw UsageError("{}", error.what());
    }
  });
  return Response::empty();
}

Response set_gathering(Naming& naming, const Request& request) {
  const Document document = Document::from_json(request.json());
  const std::optional<bool> on = Section(document, {"on"}).flag("on");
  require(on.has_value(), "\"on\" is missing");
  naming.set_gathering(*on);
  return Response::empty();
}

Response name(Naming& naming, const Request& request) {
  const Document document = Document::from_json(request.json());
  const std::map<int, std::string> names = {{id_in(request), Section(document, {"name"}).text("name").value_or("")}};
  return edit(naming, [&](Catalogue& catalogue) { catalogue.name(names); });
}

std::optional<int> target_in(const Request& request) {
  const Document document = Document::from_json(request.json());
  return Section(document, {"into"}).whole_number("into", 1, kMaxId);
}

Response merge(Naming& naming, const Request& request) {
  const int group = id_in(request);
  const std::optional<int> into = target_in(request);
  require(into.has_value(), "\"into\" is missing");
  return edit(naming, [&](Catalogue& catalogue) { catalogue.merge(group, *into); });
}

Response move(Naming& naming, const Request& request) {
  const int track = id_in(request);
  const std::optional<int> into = target_in(request);
  return edit(naming, [&](Catalogue& catalogue) { catalogue.move(track, into); });
}

Response thumbnail(Service& service, const Request& request) {
  require_masks(service);
  const StoredPrivacy privacy = service.site().stored_privacy();
  FolderCache& cache = service.naming().cache();
  try {
    const std::string jpeg = cache.thumbnail(id_in(request));
    if (privacy.masks.empty()) return {200, "image/jpeg", jpeg};
    const std::shared_ptr<const Catalogue> catalogue = cache.catalogue();
    const discover::Member* track = catalogue->member(id_in(request));
    if (track == nullptr) throw Error("it is in no group");
    return {200, "image/jpeg", privacy.thumbnail(*track, catalogue->footage.at(track->footage), jpeg)};
  } catch (const Error&) {
    throw http::Refusal(404, "there is no such track");
  }
}

}  // namespace

void add_naming_routes(http::Router& router, Service& service) {
  const auto add = [&](const char* method, const char* path, Response (*handler)(Naming&, const Request&)) {
    router.add(method, path,
               [&service, handler](const Request& request) { return handler(service.naming(), request); });
  };
  add("GET", "/api/groups", list);
  add("PUT", "/api/groups/gathering", set_gathering);
  add("PUT", "/api/groups/{id}/name", name);
  add("POST", "/api/groups/{id}/merge", merge);
  add("POST", "/api/tracks/{id}/move", move);
  router.add("GET", "/api/tracks/{id}/thumbnail.jpg", std::bind_front(thumbnail, std::ref(service)));
}

}  // namespace stillwatch::service::api
