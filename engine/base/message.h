#pragma once

#include "engine/base/text.h"

#include <concepts>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace tw {

/// The part of a message that is one thing on the command line and another in the window, so that each view words it
/// for itself: message.cpp for the one, and ui/common/remedies.cpp for the other.
struct Remedy {
    enum Kind {
        /// An option's name: "--threads".
        Option,
        /// An option's name and its value: "--threads 4".
        OptionValue,
        /// The option that takes what the sentence asks for, and any placeholder: " with --model FILE".
        WithOption,
        /// Where "tasks" or "trials" are listed.
        Listing,
        /// The subjects are dimensions, an input, and a batch's dimension.
        GiveSizes,
        GiveShape,
        GiveOtherBatch,
        OpenAsStudy,
        StartRun,
        AddBudget,
        /// Starts a sentence: how the results of an edited kernel are brought up to date.
        UpdateResults,
        /// Followed by "where it is now".
        LocateModel,
        ExportForTarget,
        UseSettingsFile,
        /// A sentence of its own, which the window leaves out.
        RunDoctor,
        AddDevice,
    };

    Kind kind;
    std::vector<std::string> subjects = {};
};

inline Remedy theOption(std::string name) {
    return {Remedy::Option, {std::move(name)}};
}

/// Sentences for the user, put together as concat does, from remedies and other messages too.
class Message {
public:
    Message() = default;

    template <typename First, typename... Rest>
        requires(sizeof...(Rest) > 0 || std::convertible_to<const First&, std::string_view>)
    Message(const First& first, const Rest&... rest) {
        append(first);
        (append(rest), ...);
    }

    /// For the command line, and so for logs, JSON and studies.
    std::string text() const;
    std::string text(const std::function<std::string(const Remedy&)>& wordsOf) const;

private:
    void append(const Remedy& remedy) { parts_.emplace_back(remedy); }
    void append(const Message& other) { parts_.insert(parts_.end(), other.parts_.begin(), other.parts_.end()); }
    void append(const auto& part) { parts_.emplace_back(concat(part)); }

    std::vector<std::variant<std::string, Remedy>> parts_;
};

/// Ends a message's sentences, where the lines that a program printed follow.
inline constexpr const char* outputHeading = "\nIt printed:\n";

/// A study holds the text of a trial's message, a run's warning or a workload's notice, since scripts read it there.
/// This gives back the message, with the remedy that it ended with.
Message storedMessage(const std::string& text);

} // namespace tw
