#include "engine/tuning/wording.h"

#include "engine/tuning/options/option_table.h"

#include <QRegularExpression>

#include <algorithm>
#include <map>

namespace tw {
namespace {

/// Sentences that tell of commands, where the window has a way of its own.
QString withoutCommands(QString text) {
    static const std::vector<std::pair<QRegularExpression, QString>> advice = {
        {QRegularExpression("add one, such as --trials 100 or --time 60s"), "add more to carry on"},
        {QRegularExpression("; add --dim .* with --shape\\.$"), "; fill in the missing sizes."},
        {QRegularExpression("; give it as in --shape .*\\.$"), "; fill in its shape."},
        {QRegularExpression("; --dim [^ ]+ .*\\.$"), "."},
        {QRegularExpression("; name it with --study"), "; open it as a study"},
        {QRegularExpression("resume --model FILE says"), "you can say"},
        {QRegularExpression(" with --model( FILE)?\\b"), ""},
        {QRegularExpression("with --format (\\w+)"), "as a \\1"},
        {QRegularExpression("export other tasks with --task"), "export other tasks on their own"},
        {QRegularExpression(", with one --task"), ""},
        {QRegularExpression("; give one with --out"), "; choose one"},
        {QRegularExpression("give --settings with a file"), "use a settings file"},
        {QRegularExpression("(for|with|and) --threads (\\d+)"), "\\1 a thread count of \\2"},
        {QRegularExpression("tune with --target (\\w+)"), "change --target to \\1"},
        {QRegularExpression("as the tasks command shows"), "as the list of tasks shows"},
        {QRegularExpression("use export --target"), "choose a target when exporting"},
        {QRegularExpression("the tasks command gives"), "the list of tasks gives"},
        {QRegularExpression("; use tune\\.$"), "; start a new run."},
    };
    for (const auto& [pattern, replacement] : advice) {
        text.replace(pattern, replacement);
    }
    return text;
}

} // namespace

std::string labelOfOption(std::string_view name) {
    static const std::map<std::string_view, std::string> irregular = {
        {"jobs", "Builders"},  {"build", "Build function"}, {"min-repeat-ms", "Shortest sample"},
        {"dim", "Dimensions"}, {"shape", "Input shapes"},   {"settings", "Settings file"}};
    if (const auto found = irregular.find(name); found != irregular.end()) {
        return found->second;
    }
    const QString words = QString::fromUtf8(name).replace('-', ' ');
    return (words.left(1).toUpper() + words.mid(1)).toStdString();
}

std::string wordedForWindow(std::string_view message) {
    // A flag within quotes or a path is the user's own text.
    static const QRegularExpression flag(R"((?<=^|[ (])--([a-z]+(?:-[a-z]+)*)(?=$|[ ,.;:)]))");
    const QString text = withoutCommands(QString::fromUtf8(message));
    QString worded;
    qsizetype copied = 0;
    for (const QRegularExpressionMatch& match : flag.globalMatch(text)) {
        const std::string name = match.captured(1).toStdString();
        if (findOption(name) != nullptr || name == "dim" || name == "shape" || name == "settings") {
            worded += text.mid(copied, match.capturedStart() - copied);
            worded += QString(match.capturedStart() == 0 ? "The “%1” setting" : "the “%1” setting")
                          .arg(QString::fromStdString(labelOfOption(name)));
            copied = match.capturedEnd();
        }
    }
    return (worded + text.mid(copied)).toStdString();
}

} // namespace tw
