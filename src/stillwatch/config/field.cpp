#include "stillwatch/config/field.h"

#include <format>
#include <ranges>

#include "stillwatch/core/error.h"
#include "stillwatch/core/text.h"

namespace stillwatch::config {
namespace {

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

struct TextOf {
  std::string operator()(const Choice& choice) const { return choice.get(); }
  std::string operator()(const std::filesystem::path* path) const { return path->string(); }
  std::string operator()(const std::vector<std::string>* words) const { return join(*words, ","); }
  std::string operator()(const std::vector<Region>* regions) const {
    std::string text;
    for (const Region& region : *regions) {
      for (const Point& corner : region.corners) text += std::format("{},{} ", corner.x, corner.y);
      text += ';';
    }
    return text;
  }
  template <class T>
  std::string operator()(std::optional<T>* value) const {
    return *value ? std::format("{}", **value) : "";
  }
  template <class T>
    requires std::is_arithmetic_v<T> || std::is_same_v<T, std::string>
  std::string operator()(const T* value) const {
    return std::format("{}", *value);
  }
};

struct NumberOf {
  template <Number T>
  std::optional<double> operator()(T* value) const {
    return *value;
  }
  template <Number T>
  std::optional<double> operator()(std::optional<T>* value) const {
    return *value;
  }
  std::optional<double> operator()(const auto& /*other*/) const { return std::nullopt; }
};

}  // namespace

bool Range::contains(double number) const {
  return (takes_least ? number >= least : number > least) && (takes_most ? number <= most : number < most);
}

std::string Range::text() const {
  if (least == -kInfinity) return "a number";
  const std::string start = std::format("{} {:.15g}", takes_least ? "from" : "above", least);
  if (most == kInfinity) return takes_least ? std::format("{:.15g} or more", least) : start;
  return std::format("{} {} {:.15g}", start, !takes_most ? "and below" : takes_least ? "to" : "and at most", most);
}

Choice one_of(std::string& value, std::vector<std::string> words) {
  return {std::move(words), [&value] { return value; }, [&value](const std::string& word) { value = word; }};
}

std::string Field::text() const { return std::visit(TextOf(), value); }

std::optional<std::string> Field::problem() const {
  const std::optional<double> number = std::visit(NumberOf(), value);
  const std::string wanted = number && !range.contains(*number) ? range.text() : rule ? rule() : "";
  if (wanted.empty()) return std::nullopt;
  return std::format("must be {}, not {}", wanted, text());
}

void Field::assign(const Field& other) const {
  std::visit(
      [&]<class T>(const T& target) {
        if constexpr (std::is_pointer_v<T>) {
          *target = *std::get<T>(other.value);
        } else {
          target.set(other.text());
        }
      },
      value);
}

void check_fields(const Fields& fields) {
  for (const Field& field : fields) {
    if (const std::optional<std::string> problem = field.problem()) throw UsageError("`{}` {}", field.name, *problem);
  }
}

Values values_of(const Fields& fields) {
  Values values;
  for (const Field& field : fields) values[field.name] = field.text();
  return values;
}

Fields in_group(const std::string& group, Fields fields) {
  for (Field& field : fields) field.group = group;
  return fields;
}

Fields in_scopes(Fields fields, std::initializer_list<Scope> scopes) {
  std::erase_if(fields, [&](const Field& field) { return !std::ranges::contains(scopes, field.scope); });
  return fields;
}

Fields named(Fields fields, const std::vector<std::string>& names) {
  std::erase_if(fields, [&](const Field& field) { return !std::ranges::contains(names, field.name); });
  return fields;
}

void assign(const Fields& to, const Fields& from) {
  for (const Field& source : from) {
    if (const auto target = std::ranges::find(to, source.name, &Field::name); target != to.end())
      target->assign(source);
  }
}

}  // namespace stillwatch::config
