#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace stillwatch::cli {

/// Whether results go to a program, and so are JSON: --json was given, or standard output is no terminal.
bool wants_json(bool json_flag);

/// A Progress: draws a bar on standard error if that is a terminal, and throws once Ctrl-C has been pressed.
void show_progress(std::string_view job, double done, double total);

/// Writes one line to standard output at once, clearing any bar first. Throws if it cannot be written.
void print_line(std::string_view line);

/// Prints rows in aligned columns, the first to the left and the others to the right.
void print_table(const std::vector<std::vector<std::string>>& rows);

/// From now on, an option that the library names in the log, as `min_size`, is shown as its flag if that is among
/// these.
void show_options_as(std::set<std::string> flags);

/// Makes SIGINT and SIGTERM end the job cleanly, and sends logs to standard error.
void set_up_terminal();
void clear_progress();
bool interrupted();

}  // namespace stillwatch::cli
