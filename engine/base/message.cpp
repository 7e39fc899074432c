#include "engine/base/message.h"

namespace tw {
namespace {

std::string commandLineWords(const Remedy& remedy) {
    const std::string subject = join(remedy.subjects, " ");
    switch (remedy.kind) {
    case Remedy::Option:
    case Remedy::OptionValue:
        return "--" + subject;
    case Remedy::WithOption:
        return " with --" + subject;
    case Remedy::Listing:
        return concat("the ", subject, " command");
    case Remedy::GiveSizes:
        return concat("add --dim ", join(remedy.subjects, "=SIZE --dim "),
                      "=SIZE, or give the whole shape with --shape");
    case Remedy::GiveShape:
        return concat("give it as in --shape ", subject, "=1x3x224x224");
    case Remedy::GiveOtherBatch:
        return concat("--dim ", subject, "=SIZE sets another");
    case Remedy::OpenAsStudy:
        return "name it with --study";
    case Remedy::StartRun:
        return "use tune";
    case Remedy::AddBudget:
        return "add one, such as --trials 100 or --time 60s";
    case Remedy::UpdateResults:
        return "Resume the study";
    case Remedy::LocateModel:
        return "resume --model FILE says";
    case Remedy::ExportForTarget:
        return "use export --target";
    case Remedy::UseSettingsFile:
        return "give --settings with a file";
    case Remedy::RunDoctor:
        return " See tunewright-cli doctor.";
    case Remedy::AddDevice:
        break;
    }
    return "add it with tunewright-cli devices add";
}

} // namespace

std::string Message::text() const {
    return text(commandLineWords);
}

std::string Message::text(const std::function<std::string(const Remedy&)>& wordsOf) const {
    std::string text;
    for (const auto& part : parts_) {
        if (const auto* plain = std::get_if<std::string>(&part)) {
            text += *plain;
            continue;
        }
        std::string words = wordsOf(std::get<Remedy>(part));
        if ((text.empty() || text.ends_with(". ")) && words.starts_with("the ")) {
            words[0] = 'T';
        }
        text += words;
    }
    return text;
}

Message storedMessage(const std::string& text) {
    const std::vector<std::string> quoted = split(text, '\'');
    const Message endings[] = {{"; raise it with ", theOption("build-timeout"), "."},
                               {"; raise it with ", theOption("run-timeout"), "."},
                               {"; try fewer ", theOption("jobs"), "."},
                               {"; lower ", theOption("threads"), "."},
                               {", or raise ", theOption("min-repeat-ms"), "."},
                               {", or try ", theOption("cooldown"), " if the machine is hot."},
                               {"; ", Remedy{Remedy::GiveOtherBatch, {quoted.size() > 1 ? quoted[1] : ""}}, "."}};
    for (const Message& ending : endings) {
        if (const std::string words = ending.text(); text.ends_with(words)) {
            return {text.substr(0, text.size() - words.size()), ending};
        }
    }
    return text;
}

} // namespace tw
