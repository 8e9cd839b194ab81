#include <map>
#include <string>

#include "cli/command.h"
#include "cli/terminal.h"

namespace stillwatch::cli {
namespace {

class CompletionScript final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add("SHELL", shell_, "The shell that will read it").required().one_of({"bash", "fish", "zsh"});
  }

  void run() override {
    const std::map<std::string, std::string> scripts = {
#include "completion_scripts.inc"
    };
    print_line(scripts.at(shell_));
  }

 private:
  std::string shell_;
};

const Registered<CompletionScript> registered("completion", "Print a script that makes Tab complete these commands");

}  // namespace
}  // namespace stillwatch::cli
