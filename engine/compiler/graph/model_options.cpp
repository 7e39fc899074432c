// The spelling of --dim and --shape.
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/graph/shape.h"
#include "engine/compiler/model.h"

#include <algorithm>

namespace tw {
namespace {

constexpr std::int64_t maxSize = std::int64_t{1} << 24;

/// One NAME=VALUE of an option. The name may hold '=' itself.
class Assignment {
public:
    Assignment(std::string option, std::string_view text, std::string example)
        : option_(std::move(option)), text_(text), example_(std::move(example)), equals_(text.rfind('=')) {
        if (equals_ == std::string_view::npos || name().empty()) {
            refuse("is not a name with a value");
        }
    }

    std::string name() const { return std::string(trimmed(text_.substr(0, equals_))); }

    SizeRange range() const {
        const std::string_view value = text_.substr(equals_ + 1);
        const std::size_t dots = value.find("..");
        if (dots == std::string_view::npos) {
            return sizeFrom(value, 0);
        }
        const SizeRange range(sizeFrom(value.substr(0, dots), 0), sizeFrom(value.substr(dots + 2), 0));
        if (range.low > range.high) {
            refuse("has a range that ends before it starts");
        }
        return range;
    }

    graph::Integers shape() const {
        std::string_view value = trimmed(text_.substr(equals_ + 1));
        if ((value.starts_with('[') && value.ends_with(']')) || (value.starts_with('(') && value.ends_with(')'))) {
            value = value.substr(1, value.size() - 2);
        }
        std::string list(value);
        std::replace_if(list.begin(), list.end(), [](char letter) { return letter == ',' || letter == 'X'; }, 'x');
        return transformed(split(list, 'x'), [&](const std::string& part) { return sizeFrom(part, 1); });
    }

    template <typename Value>
    void addTo(std::map<std::string, Value>& values, const Value& value) const {
        if (values.emplace(name(), value).first->second != value) {
            throw InputError("bad_dimension", {theOption(option_), " gives '", name(), "' two values; give it once."});
        }
    }

private:
    [[noreturn]] void refuse(std::string_view problem) const {
        throw InputError("bad_dimension", {theOption(option_), " '", text_, "' ", problem, "; write it as in ",
                                           Remedy{Remedy::OptionValue, {option_, example_}},
                                           option_ == "dim" ? ", or with a range such as 1..256." : "."});
    }

    std::int64_t sizeFrom(std::string_view text, std::int64_t least) const {
        const std::int64_t size = integerFrom(trimmed(text)).value_or(-1);
        if (size < least || size > maxSize) {
            refuse(concat("has a size that is not a whole number from ", least, " to ", maxSize));
        }
        return size;
    }

    std::string option_;
    std::string_view text_;
    std::string example_;
    std::size_t equals_;
};

} // namespace

std::string SizeRange::text() const {
    return open ? concat(low, "..", high) : concat(low);
}

ModelOptions parseModelOptions(const std::vector<std::string>& dims, const std::vector<std::string>& shapes) {
    ModelOptions options;
    for (const std::string& text : dims) {
        const Assignment assignment("dim", text, "height=224");
        assignment.addTo(options.dims, assignment.range());
    }
    for (const std::string& text : shapes) {
        const Assignment assignment("shape", text, "input=1x3x224x224");
        assignment.addTo(options.shapes, assignment.shape());
    }
    return options;
}

std::vector<std::string> dimTextsOf(const ModelOptions& options) {
    return transformed(options.dims, [](const auto& dim) { return concat(dim.first, "=", dim.second.text()); });
}

std::vector<std::string> shapeTextsOf(const ModelOptions& options) {
    return transformed(options.shapes,
                       [](const auto& input) { return concat(input.first, "=", graph::textOf(input.second)); });
}

} // namespace tw
