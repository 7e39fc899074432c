#pragma once

#include "engine/base/message.h"

#include <stdexcept>
#include <string>
#include <utility>

namespace tw {

/// A problem that the user can fix. The message names the cause and the remedy; the code is for scripts.
/// Any other exception is a bug of ours.
class Error : public std::runtime_error {
public:
    Error(std::string code, Message message)
        : std::runtime_error(message.text()), code_(std::move(code)), message_(std::move(message)) {}
    const std::string& code() const { return code_; }
    /// what() is its text for the command line.
    const Message& message() const { return message_; }

private:
    std::string code_;
    Message message_;
};

/// Bad usage or bad input: exit status 2.
class InputError : public Error {
public:
    using Error::Error;
};

/// The input was sound but the work failed: exit status 1.
class WorkError : public Error {
public:
    using Error::Error;
};

} // namespace tw
