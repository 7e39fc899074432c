#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/workloads/source/expression.h"
#include "engine/workloads/source/reading.h"

#include <algorithm>

namespace tw {
namespace {

std::vector<std::int64_t> sizesIn(const Entry& entry) {
    if (!entry.node().is_string()) {
        return transformed(entry.list(), [](const Entry& item) { return item.positiveInteger({}); });
    }
    try {
        const std::vector<std::int64_t> values =
            transformed(python::listOf(python::Expression(entry.text(), {}).evaluate()), python::integerOf);
        if (std::ranges::any_of(values, [](std::int64_t value) { return value < 1; })) {
            entry.refuse("give sizes of at least 1.");
        }
        return values;
    } catch (const python::ExpressionError& error) {
        entry.refuse(concat("\"", entry.text(), "\" gives no list of sizes: ", error.what(), "."));
    }
}

/// Works out each scalar once, when it is first named, so that their order is no matter.
class ScalarReader {
public:
    ScalarReader(const std::vector<Section>& arguments, const ProblemSize& size) : size_(size) {
        for (const Section& section : arguments) {
            const std::string name = section.require("name", "\"out\"").text();
            if (isScalar(section, size)) {
                scalars_.names.push_back(name);
                scalars_.values.emplace_back();
                sections_.push_back(section);
            }
        }
        states_.resize(sections_.size());
    }

    Scalars read() {
        for (std::size_t position = 0; position < sections_.size(); ++position) {
            valueAt(position);
        }
        return scalars_;
    }

private:
    enum class State { Unread, Reading, Read };

    const python::Value& valueAt(std::size_t position) {
        const std::string& name = scalars_.names[position];
        if (states_[position] == State::Reading) {
            sections_[position].find("value")->refuse(concat("'", name, "' depends on itself; give it a number."));
        }
        if (states_[position] == State::Unread) {
            states_[position] = State::Reading;
            const auto given = std::ranges::find(size_, name, &ProblemSize::value_type::first);
            scalars_.values[position] = given == size_.end() ? written(sections_[position]) : given->second;
            states_[position] = State::Read;
        }
        return scalars_.values[position];
    }

    python::Value written(const Section& section) {
        const Entry entry = *section.find("value");
        try {
            if (entry.node().is_string()) {
                python::Expression(entry.text(), scalars_.names).evaluate([this](std::size_t other) -> const auto& {
                    return valueAt(other);
                });
            }
        } catch (const python::ExpressionError&) {
            entry.numeric(scalars_); // It words the mistake.
        }
        const bool isReal = section.require("type", "\"f32\"").text().starts_with('f');
        const std::optional<std::int64_t> whole = entry.integer(scalars_);
        return whole && (!isReal || entry.node().is_integer()) ? python::Value(*whole) : entry.numeric(scalars_);
    }

    const ProblemSize& size_;
    std::vector<Section> sections_;
    std::vector<State> states_;
    Scalars scalars_;
};

} // namespace

bool isScalar(const Section& argument, const ProblemSize& size) {
    const std::optional<Entry> role = argument.find("role");
    const bool hasValue = argument.find("value") || std::ranges::count(size, argument.require("name", "\"out\"").text(),
                                                                       &ProblemSize::value_type::first) > 0;
    const bool isVector = argument.find("value") && argument.find("value")->node().is_array();
    return hasValue && !isVector && !argument.find("size") && !argument.find("file") && !argument.find("expected") &&
           (!role || role->text() == "input");
}

std::vector<ProblemSize> readSizes(const Section& top) {
    constexpr std::size_t mostSizes = 64;
    if (!top.find("sizes")) {
        return {};
    }
    const Section table(*top.find("sizes"));
    std::vector<ProblemSize> sizes;
    for (const std::string& name : table.keys()) {
        const Entry entry = *table.find(name);
        const std::vector<std::int64_t> values = sizesIn(entry);
        if (values.empty() || values.size() > mostSizes) {
            entry.refuse(concat("give from 1 to ", mostSizes, " sizes."));
        }
        if (!sizes.empty() && values.size() != sizes.size()) {
            entry.refuse(concat("it has ", values.size(), " values, but ", sizes.front().front().first, " has ",
                                sizes.size(), "; each position is one task, so give lists of one length."));
        }
        sizes.resize(values.size());
        for (std::size_t position = 0; position < values.size(); ++position) {
            sizes[position].emplace_back(name, values[position]);
        }
    }
    for (const ProblemSize& size : sizes) {
        if (std::ranges::count(sizes, size) > 1) {
            table.refuse(concat("the size ", sizeText(size), " is given twice; give it once."));
        }
    }
    return sizes;
}

Scalars readScalars(const Section& top, const std::vector<Section>& arguments, const ProblemSize& size) {
    std::vector<std::string> integers;
    for (const Section& section : arguments) {
        const std::string name = section.require("name", "\"out\"").text();
        if (isScalar(section, {{name, 1}}) && !section.require("type", "\"f32\"").text().starts_with('f')) {
            integers.push_back(name);
        }
    }
    for (const std::string& name :
         top.find("sizes") ? Section(*top.find("sizes")).keys() : std::vector<std::string>()) {
        if (std::ranges::count(integers, name) == 0) {
            Section(*top.find("sizes"))
                .find(name)
                ->refuse(concat("'", name, "' is not an integer scalar of [[args]]", choiceAmong(name, integers)));
        }
    }
    return ScalarReader(arguments, size).read();
}

} // namespace tw
