#include "engine/workloads/model/samples.h"

#include "engine/base/error.h"
#include "engine/base/qt/zip_archive.h"
#include "engine/compiler/program/call_sizes.h"
#include "engine/compiler/program/scalars.h"
#include "engine/trial/npy.h"

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

std::string arrayText(const SampleFile& file, const std::string& name) {
    return concat("The array '", name, "' of '", file.path, "'");
}

[[noreturn]] void refuseSampleShape(const SampleFile& file, const std::string& name, const std::string& wanted) {
    throw InputError("bad_shape", concat(arrayText(file, name), " is ", graph::textOf(file.arrays.at(name).shape),
                                         ", but the input is ", wanted,
                                         "; stack whole inputs along a new first axis, as numpy.stack does."));
}

void requireArrayForEach(const SampleFile& file, const std::vector<std::string>& inputs) {
    const std::string remedy =
        concat("; name one array after each of the model's inputs: '", join(inputs, "', '"), "'.");
    for (const auto& [name, array] : file.arrays) {
        if (std::ranges::count(inputs, name) == 0) {
            throw InputError("bad_samples", concat(arrayText(file, name), " is for no input", remedy));
        }
    }
    for (const std::string& input : inputs) {
        if (!file.arrays.contains(input)) {
            throw InputError("bad_samples", concat("'", file.path, "' has no array '", input, "'", remedy));
        }
    }
}

graph::Integers sizesInSamples(const SampleFile& file, const network::Program& program) {
    std::map<std::string, std::int64_t> given;
    for (const network::ModelTensor& input : program.inputs) {
        const graph::Integers& shape = file.arrays.at(input.name).shape;
        if (shape.size() != input.shape.size() + 1) {
            refuseSampleShape(file, input.name, graph::textOf(input.shape));
        }
        for (std::size_t axis = 0; axis < input.shape.size(); ++axis) {
            // An input's open size is nothing but its name.
            if (!input.shape[axis].known()) {
                given.emplace(input.shape[axis].text(), shape[axis + 1]);
            }
        }
    }
    for (const graph::OpenSize& open : program.openSizes) {
        if (const auto size = given.find(open.name);
            size != given.end() && (size->second < open.least || size->second > open.most)) {
            throw InputError("bad_shape",
                             {"The samples have ", open.name, "=", size->second, ", but its range is ", open.least,
                              "..", open.most, "; give other samples, or widen ", theOption("dim"), "."});
        }
    }
    graph::Integers sizes = completedSizes(program, given);
    for (const graph::Size& condition : program.conditions) {
        if (network::valueAt(condition, sizes) < 0) {
            throw InputError("bad_shape", concat("The model needs ", condition.text(), " >= 0, which the samples' ",
                                                 sizesText(program, sizes), " breaks; give samples of other sizes."));
        }
    }
    return sizes;
}

std::int64_t countOfSamples(const SampleFile& file) {
    const std::int64_t count = file.arrays.empty() ? 0 : file.arrays.begin()->second.shape.front();
    for (const auto& [name, array] : file.arrays) {
        if (array.shape.front() != count) {
            throw InputError("bad_shape",
                             concat(arrayText(file, name), " has ", countText(array.shape.front(), "sample"), ", but '",
                                    file.arrays.begin()->first, "' has ", count, "; give each input as many."));
        }
    }
    if (count < leastSamples) {
        throw InputError("too_few_samples",
                         concat("'", file.path, "' has ", countText(count, "sample"),
                                ", which is too few to calibrate on some and measure the error on the others; give at "
                                "least ",
                                leastSamples, "."));
    }
    if (std::ranges::all_of(file.arrays, [](const auto& entry) { return entry.second.bytes.empty(); })) {
        throw InputError("bad_shape", concat("The samples of '", file.path, "' are empty; give real inputs."));
    }
    return count;
}

void requireFiniteSamples(const SampleFile& file, const std::string& name, const Tensor& values) {
    for (std::size_t index = 0; isFloat(values.type) && index < values.size(); ++index) {
        if (const double value = values.at(index); !std::isfinite(value)) {
            throw InputError("bad_samples",
                             concat(arrayText(file, name), " has ", std::isnan(value) ? "a NaN" : "an infinity",
                                    " in sample ",
                                    index / (values.size() / static_cast<std::size_t>(values.shape.front())),
                                    ", counting from 0; mend that sample or leave it out."));
        }
    }
}

} // namespace

SampleFile readSampleFile(const std::filesystem::path& file) {
    constexpr std::string_view suffix = ".npy";
    SampleFile samples{file};
    for (ZipMember& member : readZipArchive(file, "write the samples with numpy.savez, an array for each input")) {
        const std::string bytes = std::move(member.bytes);
        const std::string name =
            member.name.substr(0, member.name.size() - (member.name.ends_with(suffix) ? suffix.size() : 0));
        samples.arrays[name] = parseNpy(bytes, arrayText(samples, name));
    }
    return samples;
}

ModelOptions sizedBySamples(ModelOptions options, const std::vector<ModelInput>& inputs,
                            const std::filesystem::path& samples) {
    const auto isOpen = [&](const InputDimension& dimension) {
        return dimension.size == 0 && !options.dims.contains(dimension.name);
    };
    const auto lacksSizes = [&](const ModelInput& input) {
        return !options.shapes.contains(input.name) &&
               (!input.hasRank || std::ranges::any_of(input.dimensions, isOpen));
    };
    if (std::ranges::none_of(inputs, lacksSizes)) {
        return options;
    }
    const SampleFile file = readSampleFile(samples);
    requireArrayForEach(file, transformed(inputs, &ModelInput::name));
    for (const ModelInput& input : inputs) {
        const graph::Integers& shape = file.arrays.at(input.name).shape;
        if (!lacksSizes(input)) {
            continue;
        }
        if (shape.empty() || (input.hasRank && shape.size() != input.dimensions.size() + 1)) {
            refuseSampleShape(file, input.name, shapeTextOf(input));
        }
        if (!input.hasRank) {
            options.shapes[input.name].assign(shape.begin() + 1, shape.end());
        }
        for (std::size_t axis = 0; axis < input.dimensions.size(); ++axis) {
            if (isOpen(input.dimensions[axis])) {
                options.dims.emplace(input.dimensions[axis].name, shape[axis + 1]);
            }
        }
    }
    return options;
}

SampleSet samplesFor(const SampleFile& file, const network::Program& program) {
    requireArrayForEach(file, transformed(program.inputs, &network::ModelTensor::name));
    SampleSet samples{sizesInSamples(file, program)};
    for (const network::ModelTensor& input : program.inputs) {
        const graph::Integers& shape = file.arrays.at(input.name).shape;
        if (const graph::Integers wanted = typeAt(input, samples.sizes).shape;
            !std::equal(shape.begin() + 1, shape.end(), wanted.begin())) {
            refuseSampleShape(file, input.name, graph::textOf(wanted));
        }
    }
    samples.all.resize(static_cast<std::size_t>(countOfSamples(file)));
    for (const network::ModelTensor& input : program.inputs) {
        const Tensor& given = file.arrays.at(input.name);
        requireFiniteSamples(file, input.name, given);
        const Tensor values = convertedExactly(given, input.type, arrayText(file, input.name), "the input");
        requireFiniteSamples(file, input.name, values); // A float64 may be beyond the input's range.
        const std::size_t bytes = values.bytes.size() / samples.all.size();
        for (std::size_t sample = 0; sample < samples.all.size(); ++sample) {
            samples.all[sample].push_back(values.bytes.substr(sample * bytes, bytes));
        }
    }
    return samples;
}

Tensor convertedExactly(const Tensor& given, ElementType type, const std::string& holder, const std::string& tensor) {
    Tensor values = network::converted(given, type);
    for (std::size_t index = 0; !isFloat(type) && index < given.size(); ++index) {
        if (values.at(index) != given.at(index)) {
            throw InputError("bad_tensor", concat(holder, " holds ", given.at(index), ", but ", tensor, " is ",
                                                  longNameOf(type), "; save it in that type."));
        }
    }
    return values;
}

} // namespace tw
