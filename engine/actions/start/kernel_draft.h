#pragma once

#include <string>
#include <vector>

// A kernel file as the fields of a form, which hold what a person would type: no quotes or brackets where none are
// needed. All of it throws InputError for a text that is not TOML.
namespace tw {

struct KnobDraft {
    std::string name;
    /// "macro", "flags", "pragma" or "compiler".
    std::string kind = "macro";
    /// Such as `16, 8, 32`.
    std::string values;
    /// Its name in the file; empty for a new one.
    std::string origin;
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
};

KernelDraft draftOf(const std::string& text);

/// The text with each field changed in which the two drafts differ, and no other. So it may have been edited elsewhere
/// since `before` was read.
std::string withChanges(std::string text, const KernelDraft& before, const KernelDraft& after);

} // namespace tw
