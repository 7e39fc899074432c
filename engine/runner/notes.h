#pragma once

#include "engine/trial/build_function.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/gpu_messages.h"
#include "engine/trial/messages/wire.h"

#include <variant>

// What the measuring child tells its supervisor during a request.
namespace tw {

/// Comes before each step that runs a module's code, so that a crash or a timeout can be laid at its door.
struct NextStep {
    Phase phase = Phase::Load;
    int moduleIndex = 0;
    /// The code is that of an own kernel's reference, and no candidate's.
    bool reference = false;
    /// Should that fail, another child can serve the request without it.
    bool dispensable = false;
    /// The step is a check with other inputs, which has a time limit of its own.
    bool redrawn = false;
};

inline constexpr std::size_t pieceBytes = 1 << 16;

/// Answered with a size, and then with so many bytes: an operator's Expectation, or an own kernel's kept results.
struct NeedReference {
    int draw = 0;
};

/// A difference from the reference, and the largest allowed there.
struct Deviation {
    double error = 0;
    double tolerance = 0;
};

/// Ends the request. It is thrown within the child, too.
struct Refusal {
    Status status = Status::WrongResult;
    std::string message;
    Deviation largest;
    NamedTexts facts;

    Refusal with(std::string_view name, std::string value) && {
        facts.emplace_back(name, std::move(value));
        return std::move(*this);
    }

    /// Names the first bad element.
    Refusal at(const std::string& buffer, const std::string& index, const std::string& expected,
               const std::string& found) && {
        return std::move(*this)
            .with(fact::buffer, buffer)
            .with(fact::index, index)
            .with(fact::expected, expected)
            .with(fact::found, found);
    }
};

/// Of an own kernel's right results, for the supervisor to keep in place of any earlier ones for that draw.
struct ResultsPiece {
    int draw = 0;
    std::string bytes;
    bool last = false;
};

/// The kernel has allocated much, and more than at the last such note.
struct Growing {
    std::int64_t megabytes = 0;
};

/// Comes just before a crash. Any part may be empty.
struct LastWords {
    std::string function;
    std::string address;
    /// fact::stack and fact::stackCode.
    NamedTexts stack;
};

/// A BuiltOnGpu is the reply that stands if the child then fails in launching the kernel.
using Note = std::variant<NextStep, NeedReference, Refusal, ResultsPiece, Growing, LastWords, BuiltOnGpu>;

} // namespace tw
