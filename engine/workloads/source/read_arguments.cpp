#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/npy.h"
#include "engine/workloads/source/expression.h"
#include "engine/workloads/source/reading.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

namespace tw {
namespace {

template <typename Value>
std::string rawBytes(Value value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// The entry is the place of any mistake.
std::string elementOf(const python::Value& given, ElementType type, const Entry& entry) {
    return withElementType(type, [&]<typename Value>(Value) {
        if constexpr (std::is_floating_point_v<Value>) {
            if (std::abs(python::realOf(given)) > std::numeric_limits<Value>::max()) {
                entry.refuse(concat(python::realOf(given), " is too large for ", nameOf(type), "."));
            }
            return rawBytes(static_cast<Value>(python::realOf(given)));
        } else {
            const auto* value = std::get_if<std::int64_t>(&given);
            if (value == nullptr || !std::in_range<Value>(*value)) {
                entry.refuse(concat("give a whole number from ", std::numeric_limits<Value>::min(), " to ",
                                    std::numeric_limits<Value>::max(), ", since the type is ", nameOf(type), "."));
            }
            return rawBytes(static_cast<Value>(*value));
        }
    });
}

std::string elementOf(const Entry& entry, ElementType type, const Scalars& scalars) {
    const std::optional<std::int64_t> whole = isFloat(type) ? std::nullopt : entry.integer(scalars);
    return elementOf(whole ? python::Value(*whole) : entry.numeric(scalars), type, entry);
}

ElementType typeOf(const Entry& entry) {
    static const std::map<std::string, std::string> fromC = {{"float", "f32"},   {"float32", "f32"}, {"double", "f64"},
                                                             {"float64", "f64"}, {"int", "i32"},     {"size_t", "u64"}};
    if (const auto meant = fromC.find(entry.text()); meant != fromC.end()) {
        entry.refuse(concat("'", meant->first, "' is unknown; did you mean '", meant->second, "'?"));
    }
    return entry.text() == "f16" ? ElementType::F32 : static_cast<ElementType>(entry.choice(elementTypeNames()));
}

/// A buffer without a size takes the file's.
std::filesystem::path arrayFile(const Entry& entry, Argument& argument) {
    std::filesystem::path file = entry.file();
    try {
        const TensorType header = readNpyHeader(file);
        argument.size = argument.size == 0 ? static_cast<std::int64_t>(header.elements()) : argument.size;
        if (header.type != argument.type || std::cmp_not_equal(header.elements(), argument.size)) {
            fileBytes(argument, file);
        }
    } catch (const InputError& error) {
        entry.refuse(error.what());
    }
    return file;
}

void forbid(const Section& section, const std::vector<std::string>& keys, std::string_view reason) {
    for (const std::string& key : keys) {
        if (const std::optional<Entry> entry = section.find(key)) {
            entry->refuse(std::string(reason));
        }
    }
}

/// One for each index `i`.
std::string generatedValues(const Entry& entry, Scalars scalars, const Argument& argument) {
    constexpr std::int64_t mostElements = 1 << 20;
    if (argument.size < 1 || argument.size > mostElements) {
        entry.refuse(concat("give a size of up to ", mostElements, " elements, or the values as a .npy file."));
    }
    scalars.names.insert(scalars.names.begin(), "i");
    scalars.values.emplace(scalars.values.begin());
    std::string bytes;
    try {
        const python::Expression expression(entry.text(), scalars.names);
        for (std::int64_t index = 0; index < argument.size; ++index) {
            scalars.values.front() = index;
            bytes += elementOf(expression.evaluate([&](std::size_t at) -> const auto& { return scalars.values[at]; }),
                               argument.type, entry);
        }
    } catch (const python::ExpressionError& error) {
        entry.refuse(concat("\"", entry.text(), "\" gives no number: ", error.what(), "."));
    }
    return bytes;
}

/// A GPU's float4 or the like, passed by value.
void readVector(const Entry& entry, const KernelFile& kernel, Argument& argument) {
    std::vector<Entry> lanes = entry.list();
    if (!kernel.gpu || lanes.size() < 2 || lanes.size() > 16) {
        entry.refuse("give one number; only a GPU's vector, such as float4, takes a list of 2 to 16.");
    }
    if (lanes.size() == 3 && kernel.gpu->api == GpuApi::OpenCl) {
        lanes.push_back(lanes.back()); // It takes the room of four.
    }
    argument.role = Role::Scalar;
    argument.size = std::ssize(lanes);
    argument.low = argument.high =
        join(lanes, "", [&](const Entry& lane) { return elementOf(lane, argument.type, kernel.scalars); });
}

void readValues(const Section& section, const Scalars& scalars, Argument& argument) {
    if (const std::optional<Entry> values = section.find("values")) {
        forbid(section, {"file", "range", "value"}, "give only one of file, range, value and values.");
        argument.low = argument.high = generatedValues(*values, scalars, argument);
    } else if (const std::optional<Entry> file = section.find("file")) {
        forbid(section, {"range", "value"}, "the values come from the file; give only one of file, range and value.");
        argument.file = arrayFile(*file, argument);
    } else if (const std::optional<Entry> value = section.find("value")) {
        forbid(section, {"range"}, "give only one of range and value.");
        argument.low = argument.high = elementOf(*value, argument.type, scalars);
    } else if (const std::optional<Entry> range = section.find("range")) {
        const std::vector<Entry> ends = range->list();
        if (ends.size() != 2 || ends[0].number(scalars) > ends[1].number(scalars)) {
            range->refuse("give the lowest value and then the highest, such as [0, 255].");
        }
        argument.low = elementOf(ends[0], argument.type, scalars);
        argument.high = elementOf(ends[1], argument.type, scalars);
    } else {
        withElementType(argument.type, [&]<typename Value>(Value) {
            argument.low = rawBytes(static_cast<Value>(std::is_floating_point_v<Value> ? -1 : 0));
            argument.high = rawBytes(static_cast<Value>(std::is_floating_point_v<Value> ? 1 : 100));
        });
    }
}

void readBuffer(const Section& section, const Scalars& scalars, Argument& argument) {
    constexpr std::int64_t mostElements = std::int64_t{1} << 36;
    const std::size_t role =
        section.require("role", "\"input\"").choice({"input", "output", "inout", "scratch", "constant"});
    argument.isPassed = role < 4;
    argument.isConstant =
        !argument.isPassed || (section.find("constant") && section.find("constant")->node().value_or(false));
    argument.role = static_cast<Role>(static_cast<std::size_t>(Role::Input) + role % 4);
    const std::optional<Entry> size = section.find("size");
    argument.size = size ? size->positiveInteger(scalars) : 0;
    if (argument.size > mostElements) {
        size->refuse(concat("give from 1 to ", mostElements, " elements, not ", argument.size, "."));
    }
    if (argument.role == Role::Input || argument.role == Role::Inout) {
        readValues(section, scalars, argument);
    } else {
        forbid(section, {"file", "range", "value", "values"},
               "only inputs and inout buffers start with values; a file of right results is named by 'expected'.");
    }
    if (!argument.isChecked()) {
        forbid(section, {"expected"}, "only outputs and inout buffers have expected values.");
    } else if (const std::optional<Entry> expected = section.find("expected")) {
        argument.expected = arrayFile(*expected, argument);
    }
    if (argument.size == 0) {
        section.refuse(concat("'", argument.name, "' has no size; add such as size = 4096, in elements."));
    }
}

Argument argumentOf(const Section& section, const Section& top, const KernelFile& kernel) {
    const Scalars& scalars = kernel.scalars;
    Argument argument = typedArgument(section);
    if (section.find("value") && section.find("value")->node().is_array() && !section.find("size")) {
        readVector(*section.find("value"), kernel, argument);
    } else if (isScalar(section, kernel.size)) {
        forbid(section, {"range"}, "give only one of range and value.");
        const auto position = std::ranges::find(scalars.names, argument.name) - scalars.names.begin();
        const std::optional<Entry> size =
            top.find("sizes") ? Section(*top.find("sizes")).find(argument.name) : std::nullopt;
        argument.role = Role::Scalar;
        argument.low = argument.high =
            elementOf(scalars.values.at(position), argument.type, size ? *size : *section.find("value"));
    } else if (section.find("size") || section.find("file") || section.find("expected") || section.find("role")) {
        readBuffer(section, scalars, argument);
    } else {
        section.refuse(concat("give '", argument.name, "' a value if it is a scalar, or a size and a role."));
    }
    if (argument.isHalf && !kernel.gpu) {
        section.find("type")->refuse("f16 is for OpenCL and CUDA; C takes its bits as u16.");
    }
    if (!argument.isPassed && (!kernel.gpu || kernel.gpu->api != GpuApi::Cuda)) {
        section.find("role")->refuse("only CUDA has constant arrays that are no parameters; give the role \"input\".");
    }
    return argument;
}

} // namespace

Argument typedArgument(const Section& argument) {
    const Entry type = argument.require("type", "\"f32\"");
    return {.name = argument.require("name", "\"out\"").text(), .type = typeOf(type), .isHalf = type.text() == "f16"};
}

void readArguments(const Section& top, KernelFile& kernel) {
    const std::optional<Entry> given = top.find("args");
    if (!given || !given->node().is_array_of_tables()) {
        (given ? given->place() : Place{kernel.file, 0, "args"})
            .refuse("describe each of the entry's arguments in an [[args]] table, with two brackets.");
    }
    // The least that C lets a compiler support.
    constexpr std::size_t mostArguments = 127;
    std::vector<Section> sections = transformed(given->list(), [](const Entry& entry) { return Section(entry); });
    if (kernel.gpu) {
        std::erase_if(sections, isSharedMemory);
    }
    if (sections.size() > mostArguments) {
        sections[mostArguments].refuse(
            concat("a kernel may have ", mostArguments, " arguments; put some into one buffer."));
    }
    std::set<std::string> names;
    for (const Section& section : sections) {
        section.allowOnly({"name", "type", "size", "role", "value", "values", "range", "file", "expected", "constant"});
        if (const Entry name = section.require("name", "\"out\""); !names.insert(name.text()).second) {
            name.refuse(concat("two arguments are named '", name.text(), "'; rename one."));
        }
    }
    kernel.scalars = readScalars(top, sections, kernel.size);
    std::vector<Argument>& arguments = kernel.call.arguments;
    arguments = transformed(sections, [&](const Section& section) { return argumentOf(section, top, kernel); });
    if (std::ranges::none_of(arguments, &Argument::isChecked)) {
        given->refuse("no result could be checked; give an argument the role \"output\" or \"inout\".");
    }
}

} // namespace tw
