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
    const std::map<std::string, std::vector<unsigned char>> scripts = {
        {"bash",
         {
#embed "packaging/completion/stillwatch.bash"
         }},
        {"fish",
         {
#embed "packaging/completion/stillwatch.fish"
         }},
        {"zsh",
         {
#embed "packaging/completion/stillwatch.zsh"
         }},
    };
    print_line(std::string(std::from_range, scripts.at(shell_)));
  }

 private:
  std::string shell_;
};

const Registered<CompletionScript> kCompletionScript("completion",
                                                     "Print a script that makes Tab complete these commands");

}  // namespace
}  // namespace stillwatch::cli
