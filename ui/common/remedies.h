#pragma once

#include "engine/base/message.h"

#include <QString>

#include <exception>

// The engine's messages for someone who has no command line.
namespace tw::ui {

/// The name of an option's field: "Run timeout" for "run-timeout".
std::string labelOfOption(std::string_view name);

QString windowText(const Message& message);
/// One on each line.
QString windowText(const std::vector<Message>& messages);

/// An error as the window shows it. Most places need its text alone.
struct Problem {
    explicit Problem(const std::exception& exception);
    operator QString() const { return text; }

    std::string code;
    QString text;
};

} // namespace tw::ui
