#include <charconv>

#include "cli/command.h"
#include "cli/group_summary.h"
#include "cli/terminal.h"
#include "stillwatch/core/error.h"
#include "stillwatch/pipeline/discovery_folder.h"

namespace stillwatch::cli {
namespace {

std::optional<int> id_in(std::string_view text) {
  int id = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(id) : std::nullopt;
}

/// Splits ID=TEXT. `form` is for the message.
std::pair<int, std::string> split(const std::string& word, std::string_view form) {
  const size_t sign = word.find('=');
  const std::optional<int> id = id_in(word.substr(0, sign));
  require(id && sign != std::string::npos, "\"{}\" is not {}", word, form);
  return {*id, word.substr(sign + 1)};
}

class Name final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("DIR", folder_, "A folder of stillwatch discover").required();
    arguments.add("NAMES", names_, "ID=NAME names a group; ID=ignore drops its kind; ID= takes a name away");
    arguments.add("--move", moves_, "TRACK=GROUP or TRACK=alone, by the id under the track's picture; may be repeated")
        .repeatable();
    arguments.json(json_);
  }

  void run() override {
    std::map<int, std::string> names;
    for (const std::string& word : names_) {
      const auto [id, typed] = split(word, R"(ID=NAME; a name with spaces needs quotes, as in 3="belt loader")");
      const std::string name = discover::clean_name(typed);
      require(names.try_emplace(id, name).first->second == name, "group {} is given two names", id);
    }
    std::vector<std::pair<int, std::optional<int>>> moves;
    for (const std::string& word : moves_) {
      constexpr std::string_view form = "TRACK=GROUP or TRACK=alone, as in --move 17=3";
      const auto [track, group] = split(word, form);
      require(id_in(group) || group == "alone", "\"{}\" is not {}", word, form);
      moves.emplace_back(track, id_in(group));
    }
    const pipeline::DiscoveryFolder folder(folder_);
    const auto change = [&](discover::Catalogue& catalogue) {
      for (const auto& [track, group] : moves) catalogue.move(track, group);
      catalogue.name(names);
    };
    print_groups(names.empty() && moves.empty() ? folder.catalogue() : folder.edit(change, show_progress),
                 wants_json(json_));
  }

 private:
  std::filesystem::path folder_;
  std::vector<std::string> names_;
  std::vector<std::string> moves_;
  bool json_ = false;
};

const Registered<Name> kName("name", "Name, merge and correct discovered groups");

}  // namespace
}  // namespace stillwatch::cli
