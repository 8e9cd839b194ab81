#include "stillwatch/discover/sheet.h"

#include <openssl/evp.h>

#include <format>
#include <span>

#include "stillwatch/discover/spread.h"
#include "stillwatch/discover/view.h"

namespace stillwatch::discover {
namespace {

/// These keep the page to about 10 MB.
constexpr size_t kPicturesInGroups = 1500;
constexpr size_t kPicturesOfOdd = 300;
constexpr size_t kGroups = 250;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Stillwatch: discovered groups</title>
<style>
:root{color-scheme:light dark;font:15px/1.45 system-ui,sans-serif}
body{max-width:1240px;margin:0 auto;padding:16px;overflow-wrap:anywhere}
h1{font-size:1.4em}h2{font-size:1.1em;margin:24px 0 8px;padding-top:12px;border-top:1px solid #8885}
small,figcaption{font-weight:400;opacity:.75}code{background:#8882;padding:2px 5px;border-radius:4px}
div{display:flex;flex-wrap:wrap;gap:6px}figure{margin:0;width:96px;position:relative}
img{display:block;width:96px;height:96px;border-radius:4px}figcaption{font-size:12px;text-align:center}
i{position:absolute;outline:1px solid #fff9;pointer-events:none}
</style>
<h1>Discovered groups</h1>
<p>Name groups with <code>stillwatch name DIR 3="belt loader" 5=ignore</code>; the same name merges them.
Move a stray with <code>stillwatch name DIR --move 17=3</code>, by the id under its picture. Then reload this page.</p>
)";

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const bool special = std::string_view("<>&\"'").contains(letter);
    safe += special ? std::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return safe;
}

std::string base64(const std::string& bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string count_of(size_t count, size_t shown) {
  return std::format("{} track{}{}", count, count == 1 ? "" : "s",
                     shown < count ? std::format(", {} shown", shown) : "");
}

}  // namespace

std::string contact_sheet(const Catalogue& catalogue, const std::function<std::string(int)>& thumbnail) {
  std::string page(kHead);
  const auto add_figure = [&](const Member& member, const std::string& more) {
    const Box box = box_in_cutout(member.box).rescaled({kCutoutSide, kCutoutSide}, {96, 96});
    page += std::format(
        R"(<figure><img alt="Track {0}" title="{1}, track {2}, frame {3}" src="data:image/jpeg;base64,{4}">)"
        R"(<i style="left:{5:.0f}px;top:{6:.0f}px;width:{7:.0f}px;height:{8:.0f}px"></i>)"
        "<figcaption>id {0}{9}</figcaption></figure>\n",
        member.id, escaped(catalogue.footage.at(member.footage).input), member.track, member.frame,
        base64(thumbnail(member.id)), box.left, box.top, box.width, box.height, more);
  };

  std::vector<const Group*> groups;
  std::vector<const Group*> odd;
  for (const Group& group : catalogue.groups)
    (group.members.size() > 1 || group.is_settled() ? groups : odd).push_back(&group);
  if (catalogue.groups.empty()) page += "<p>No tracks have been found yet.</p>\n";
  const size_t listed = std::min(groups.size(), kGroups);
  for (const Group* group : std::span(groups).first(listed)) {
    const std::vector<Member> shown = spread_over(group->members, std::min<size_t>(kPicturesInGroups / listed, 120));
    page += std::format("<h2>Group {}{} <small>{}</small></h2><div>\n", group->id,
                        group->name ? ": " + escaped(*group->name) : "", count_of(group->members.size(), shown.size()));
    for (const Member& member : shown) add_figure(member, "");
    page += "</div>\n";
  }
  if (listed < groups.size())
    page += std::format("<p>groups.json has {} smaller groups.</p>\n", groups.size() - listed);
  if (!odd.empty()) {
    const std::vector<const Group*> shown = spread_over(odd, kPicturesOfOdd);
    page += std::format("<h2>Odd ones <small>{}, each a group of its own</small></h2><div>\n",
                        count_of(odd.size(), shown.size()));
    for (const Group* group : shown) add_figure(group->members.front(), std::format("<br><b>group {}</b>", group->id));
    page += "</div>\n";
  }
  return page;
}

}  // namespace stillwatch::discover
