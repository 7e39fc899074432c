#pragma once

#include <optional>
#include <string>
#include <vector>

// A kernel file as the fields of a form, which hold what a person would type: no quotes or brackets where none are
// needed. All of it throws InputError for a text that is not TOML.
namespace tw {

struct KnobDraft {
    std::string name;
    /// The key that holds its values, such as "flags" or "range", or "values" for a plain list.
    std::string kind = "values";
    /// Such as `16, 8, 32`.
    std::string values;
    /// Its name in the file; empty for a new one.
    std::string origin;
    /// Its other keys, such as `log = true, when = "MODE == 1"`.
    std::string more;
};

struct ArgumentDraft {
    std::string name;
    std::string type;
    /// A buffer's, or "scalar".
    std::string role;
    /// A buffer's size, or a scalar's value. Several values make [sizes].
    std::string amount;
    /// What a buffer starts with: the two ends of a range, one value, or a .npy file.
    std::string contents;
    bool operator==(const ArgumentDraft&) const = default;
};

/// Commands are words between spaces, as KernelDraft::flags are.
struct ProgramDraft {
    std::string build;
    std::string run;
    /// The key of that command: "run" or "serve".
    std::string runKey;
    /// Words such as NAME=VALUE.
    std::string environment;
    std::string templates;
    std::string score;
    std::string unit;
    std::string goal;
    std::string same;
    std::string check;
};

struct KernelDraft {
    std::string source;
    std::string entry;
    std::string scope;
    std::string reference;
    std::string flop;
    std::string compiler;
    /// Between spaces.
    std::string flags;
    /// One on each line.
    std::string constraints;
    /// A GPU's launch: expressions between commas.
    std::string problem;
    std::string block;
    std::string perBlock;
    bool isOnGpu = false;
    std::vector<KnobDraft> knobs;
    std::vector<ArgumentDraft> arguments;
    /// Nothing unless the file has [command].
    std::optional<ProgramDraft> program;
};

/// A kernel file for a program, for its user to fill in.
extern const char* const newProgramText;

KernelDraft draftOf(const std::string& text);

/// The text with each field changed in which the two drafts differ, and no other. So it may have been edited elsewhere
/// since `before` was read.
std::string withChanges(std::string text, const KernelDraft& before, const KernelDraft& after);

} // namespace tw
