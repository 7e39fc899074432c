// The step of reading a kernel file that has [command] in place of a source.
#include "engine/base/qt/text_file.h"
#include "engine/base/text.h"
#include "engine/toolchains/programs/transcript.h"
#include "engine/workloads/source/reading.h"
#include "engine/workloads/source/wrapper.h"

#include <algorithm>
#include <set>

namespace tw {
namespace {

namespace fs = std::filesystem;

bool hasSuffixAmong(const fs::path& file, const QString& suffixes) {
    return suffixes.split(' ').contains(QString::fromStdString(pathText(file.extension())), Qt::CaseInsensitive);
}

class ProgramReader {
public:
    explicit ProgramReader(KernelFile& kernel) : kernel_(kernel), program_(kernel.program.emplace()) {
        for (const Knob& knob : kernel.space.knobs) {
            names_.push_back(knob.name);
            if (kernel.knobKinds.at(knob.name) == KnobKind::Flags) {
                program_.flagLists[knob.name] = {knob.name};
            }
        }
        for (const auto& [group, members] : kernel.switches) {
            names_.push_back(group);
            program_.flagLists[group] = members;
        }
    }

    void read(const Section& top) {
        refuseUnfitKnobs(top);
        const Section command(*top.find("command"));
        command.allowOnly({"build", "run", "serve", "environment", "templates", "sources", "score", "unit", "goal"});
        program_.serves = command.find("serve").has_value();
        if (program_.serves && command.find("run")) {
            command.find("serve")->refuse("give either run or serve.");
        }
        program_.run =
            wordsOf(command.require(program_.serves ? "serve" : "run", R"(["./solver", "--tile", "{TILE}"])"));
        program_.build = command.find("build") ? wordsOf(*command.find("build")) : Words();
        if (const std::optional<Entry> entry = command.find("environment")) {
            readEnvironment(Section(*entry));
        }
        for (const Entry& entry : command.list("templates")) {
            readTemplate(entry);
        }
        for (const Entry& entry : command.list("sources")) {
            addSource(entry.file());
        }
        readScore(command);
        if (const std::optional<Entry> check = top.find("check")) {
            readCheck(Section(*check));
        }
        noteUnusedKnobs();
    }

private:
    void refuseUnfitKnobs(const Section& top) const {
        const std::optional<Entry> knobs = top.find("knobs");
        for (const std::string& name : names_) {
            // A T1 file's knobs have no line here.
            const std::optional<Entry> entry = knobs ? Section(*knobs).find(name) : std::nullopt;
            const Place place = entry ? entry->place() : Place{kernel_.file, 0, "knobs." + name};
            if (std::ranges::count(builtInPlaceholders, name) > 0) {
                place.refuse(concat("{", name, "} has a meaning of its own; rename the knob."));
            }
            if (const auto kind = kernel_.knobKinds.find(name);
                kind != kernel_.knobKinds.end() &&
                (kind->second == KnobKind::Pragma || kind->second == KnobKind::Compiler)) {
                place.refuse(R"(a program's knob is a list such as ["gcc", "clang"], a range, flags or switches.)");
            }
        }
    }

    /// A word, a variable's value or a file's name.
    std::string withKnownPlaceholders(const Entry& entry) {
        const toml::node& node = entry.node();
        std::string text = node.is_integer()          ? concat(**node.as_integer())
                           : node.is_floating_point() ? macroText(entry.number())
                                                      : entry.text();
        if (text.find_first_of("\b\f") != std::string::npos) {
            entry.refuse("in double quotes, a backslash starts an escape; write paths with / or in single quotes.");
        }
        Words known = names_;
        known.insert(known.end(), builtInPlaceholders.begin(), builtInPlaceholders.end());
        for (const std::string& name : placeholdersIn(text)) {
            if (std::ranges::count(known, name) == 0) {
                entry.refuse(concat("{", name, "} is no knob", choiceAmong(name, known),
                                    " For the braces themselves, write {{", name, "}}."));
            }
            used_.insert(name);
        }
        return text;
    }

    Words wordsOf(const Entry& entry) {
        if (entry.node().is_string()) {
            entry.refuse(
                R"(a command passes through no shell; give a list of its words, such as ["make", "-C", "{dir}"].)");
        }
        Words words = transformed(entry.list(), [this](const Entry& word) { return withKnownPlaceholders(word); });
        if (words.empty() || words.front().empty()) {
            entry.refuse("the command names no program; put one first.");
        }
        addSourcesAmong(words);
        // Users of cmd.exe expect the folder to be searched.
        if (const fs::path first = pathFromText(words.front());
            isBatchFile(first) && !first.has_parent_path() &&
            std::ranges::count(kernel_.headers, kernel_.file.parent_path() / first) > 0) {
            words.front().insert(0, "./");
        }
        return words;
    }

    /// What follows a script is the script's own business, and may well be a file that it writes.
    void addSourcesAmong(const Words& words) {
        for (std::size_t at = 0; at < words.size(); ++at) {
            const fs::path file = (kernel_.file.parent_path() / pathFromText(words[at])).lexically_normal();
            if (std::error_code absent; !fs::is_regular_file(file, absent) || (at > 0 && words[at - 1] == "-o")) {
                continue;
            }
            if (hasSuffixAmong(file, ".py .jl .js .r .rb .pl .sh .bat .cmd .ps1")) {
                addSource(file);
                return;
            }
            if (hasSuffixAmong(file, ".c .cc .cpp .cxx .h .hpp .m .cu .cl .f .f90 .rs .go .zig .java")) {
                addSource(file);
            }
        }
    }

    void addSource(const fs::path& file) {
        if (std::ranges::count(kernel_.headers, file) == 0) {
            kernel_.headers.push_back(file);
        }
    }

    void readEnvironment(const Section& variables) {
        for (const std::string& name : variables.keys()) {
            if (!isIdentifier(name)) {
                variables.find(name)->refuse("name a variable with letters, digits and underscores.");
            }
            program_.environment.emplace_back(name, withKnownPlaceholders(*variables.find(name)));
        }
    }

    void readTemplate(const Entry& entry) {
        constexpr std::size_t mostBytes = 1 << 20;
        const fs::path file = entry.file();
        const std::string name = pathText(file.extension() == ".in" ? file.stem() : file.filename());
        if (!isPlainFileName(name) ||
            std::ranges::count(program_.templates, name, &NamedTexts::value_type::first) > 0) {
            entry.refuse(concat("it cannot become {dir}/", name, "; give each template a plain name of its own."));
        }
        const std::string& text = program_.templates.emplace_back(name, wholeText(file)).second;
        if (text.size() > mostBytes) {
            entry.refuse("a template may have 1 MB; move what is fixed to a file of its own.");
        }
        std::ranges::copy(placeholdersIn(text), std::inserter(used_, used_.end()));
        addSource(file);
    }

    void readScore(const Section& command) {
        if (const std::optional<Entry> score = command.find("score")) {
            program_.pattern = score->text();
            if (program_.serves) {
                score->refuse(R"(a serve command gives its score in its answer, as {"score": 1.5}; remove this key.)");
            }
            if (const QRegularExpression pattern = scorePattern(program_.pattern);
                !pattern.isValid() || program_.pattern.empty()) {
                score->refuse(concat("it is no regular expression (",
                                     pattern.isValid() ? "it is empty" : pattern.errorString().toStdString(),
                                     R"(); write such as 'rate: (\S+)', in single quotes.)"));
            }
        }
        const std::optional<Entry> unit = command.find("unit");
        const std::optional<Entry> goal = command.find("goal");
        const bool lessIsBetter = !goal || goal->choice({"min", "max"}) == 0;
        if (program_.serves || !program_.pattern.empty()) {
            program_.unit = Unit{unit ? unit->text() : "", lessIsBetter};
        } else if (!lessIsBetter || (unit && unit->text() != "s")) {
            (lessIsBetter ? unit : goal)
                ->refuse(R"(without a score, the least wall time wins; add such as score = 'rate: (\S+)'.)");
        }
    }

    void readCheck(const Section& check) {
        check.allowOnly({"same", "command", "by_program"});
        program_.check = check.find("command") ? wordsOf(*check.find("command")) : Words();
        if (const std::optional<Entry> same = check.find("same")) {
            program_.same = withKnownPlaceholders(*same);
            if (program_.same.empty() || (program_.serves && program_.same == "stdout")) {
                same->refuse(R"(name a file that the program writes, such as "{dir}/out.bin".)");
            }
        }
        if (const std::optional<Entry> entry = check.find("by_program")) {
            if (!entry->node().is_boolean()) {
                entry->refuse("give true or false.");
            }
            program_.checksItself = **entry->node().as_boolean();
        }
    }

    void noteUnusedKnobs() {
        Words unused = transformed(kernel_.space.knobs, &Knob::name);
        for (const std::string& name : used_) {
            for (const std::string& knob :
                 program_.flagLists.contains(name) ? program_.flagLists.at(name) : Words{name}) {
                std::erase(unused, knob);
            }
        }
        if (!unused.empty() && !program_.serves) {
            kernel_.notices.push_back(
                concat("No command, variable or template has {", unused.front(), "}",
                       unused.size() > 1 ? concat(", or ", countText(std::ssize(unused) - 1, "other knob")) : "",
                       ", so tuning that changes nothing."));
        }
    }

    KernelFile& kernel_;
    Program& program_;
    /// Of the knobs and their groups.
    Words names_;
    std::set<std::string> used_;
};

} // namespace

void readProgram(const Section& top, KernelFile& kernel) {
    ProgramReader(kernel).read(top);
}

} // namespace tw
