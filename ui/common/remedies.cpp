#include "ui/common/remedies.h"

#include "engine/base/unexpected.h"
#include "ui/common/format.h"

#include <map>

namespace tw::ui {
namespace {

std::string windowWords(const Remedy& remedy) {
    const std::vector<std::string>& subjects = remedy.subjects;
    switch (remedy.kind) {
    case Remedy::Option:
        return concat("the “", labelOfOption(subjects.at(0)), "” setting");
    case Remedy::OptionValue:
        return subjects.at(0) == "threads"                          ? "a thread count of " + subjects.at(1)
               : subjects[0] == "format" || subjects[0] == "target" ? "the " + join(subjects, " ")
               : subjects[0] == "mix"                               ? join(subjects, " ")
                                                                    : subjects.at(1);
    case Remedy::WithOption:
    case Remedy::RunDoctor:
        return {};
    case Remedy::Listing:
        return "the list of " + subjects.at(0);
    case Remedy::GiveSizes:
        return "fill in the missing sizes";
    case Remedy::GiveShape:
        return "fill in its shape";
    case Remedy::GiveOtherBatch:
        return "fill in its size for another";
    case Remedy::OpenAsStudy:
        return "open it as a study";
    case Remedy::StartRun:
        return "start a new run";
    case Remedy::AddBudget:
        return "add more to carry on";
    case Remedy::UpdateResults:
        return "Press “Update results”";
    case Remedy::LocateModel:
        return "you can say";
    case Remedy::ExportForTarget:
        return "choose a target when exporting";
    case Remedy::UseSettingsFile:
        return "use a settings file";
    case Remedy::AddDevice:
        break;
    }
    return "add it under Devices";
}

} // namespace

std::string labelOfOption(std::string_view name) {
    static const std::map<std::string_view, std::string> irregular = {
        {"jobs", "Builders"},  {"build", "Build function"}, {"min-repeat-ms", "Shortest sample"},
        {"dim", "Dimensions"}, {"shape", "Input shapes"},   {"settings", "Settings file"}};
    if (const auto found = irregular.find(name); found != irregular.end()) {
        return found->second;
    }
    return capitalised(qtText(name).replace('-', ' ')).toStdString();
}

QString windowText(const Message& message) {
    return QString::fromStdString(message.text(windowWords));
}

QString windowText(const std::vector<Message>& messages) {
    return QString::fromStdString(
        join(messages, "\n", [](const Message& message) { return message.text(windowWords); }));
}

Problem::Problem(const std::exception& exception)
    : code(errorOf(exception).code()), text(windowText(errorOf(exception).message())) {}

} // namespace tw::ui
