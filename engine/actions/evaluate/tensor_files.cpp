#include "engine/actions/evaluate/tensor_files.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/onnx/onnx_reader.h"
#include "engine/trial/npy.h"
#include "engine/workloads/model/samples.h"

#include <algorithm>
#include <fstream>
#include <utility>

namespace tw {
namespace {

namespace fs = std::filesystem;

Tensor tensorIn(const fs::path& file) {
    constexpr std::string_view npyMark = "\x93NUMPY";
    std::string start(npyMark.size(), '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    if (start == npyMark || file.extension() == ".npy") {
        return readNpy(file);
    }
    return graph::readTensorFile(file);
}

/// Axes of size 1 change no element's place, so an image may come without its batch.
bool holdsSameElements(graph::Integers one, graph::Integers other) {
    std::erase(one, 1);
    std::erase(other, 1);
    return one == other;
}

std::string namesOf(const std::vector<network::ModelTensor>& tensors) {
    return tensors.empty() ? "none" : concat("'", join(tensors, "', '", &network::ModelTensor::name), "'");
}

std::vector<std::optional<fs::path>> assigned(const std::vector<std::string>& files,
                                              const std::vector<network::ModelTensor>& tensors,
                                              const std::string& role) {
    std::vector<std::optional<fs::path>> paths(tensors.size());
    std::vector<std::string> unnamed;
    for (const std::string& file : files) {
        const auto named = std::ranges::find_if(tensors, [&](const auto& t) { return file.starts_with(t.name + "="); });
        if (named == tensors.end()) {
            unnamed.push_back(file);
        } else if (std::exchange(paths[named - tensors.begin()], pathFromText(file.substr(named->name.size() + 1)))) {
            throw InputError("bad_option", concat("The ", role, " '", named->name, "' is given twice."));
        }
    }
    for (const std::string& file : unnamed) {
        const auto open = std::ranges::find_if(paths, [](const auto& path) { return !path; });
        if (open == paths.end()) {
            throw InputError("bad_option",
                             concat("No ", role, " is left for '", file, "'; the model's are ", namesOf(tensors), "."));
        }
        *open = pathFromText(file);
    }
    return paths;
}

} // namespace

std::vector<std::optional<TensorFile>> readTensorFiles(const std::vector<std::string>& files,
                                                       const std::vector<network::ModelTensor>& tensors,
                                                       const std::string& role) {
    return transformed(assigned(files, tensors, role), [&](const std::optional<fs::path>& file) {
        if (std::error_code ignored; file && !fs::is_regular_file(*file, ignored)) {
            throw InputError("unreadable_file",
                             concat("There is no file '", *file, "'. Give FILE or NAME=FILE; the model's ", role,
                                    "s are ", namesOf(tensors), "."));
        }
        return file ? std::optional(TensorFile{*file, tensorIn(*file)}) : std::nullopt;
    });
}

void addSizesIn(const TensorFile& file, const network::ModelTensor& tensor,
                std::map<std::string, std::int64_t>& sizes) {
    graph::Integers shape = file.tensor.shape;
    shape.insert(shape.begin(), tensor.shape.size() - std::min(shape.size(), tensor.shape.size()), 1);
    for (std::size_t axis = 1; axis <= tensor.shape.size(); ++axis) {
        // An input's open size is nothing but its name.
        if (const graph::Size& size = tensor.shape[tensor.shape.size() - axis]; !size.known()) {
            sizes.emplace(size.text(), shape[shape.size() - axis]);
        }
    }
}

Tensor valuesFor(const TensorFile& file, const std::string& name, const TensorType& wanted, const std::string& role) {
    const Tensor& given = file.tensor;
    if (!holdsSameElements(given.shape, wanted.shape)) {
        throw InputError("bad_shape",
                         concat("'", file.path, "' holds ", graph::textOf(given.shape), ", but the ", role, " '", name,
                                "' is ", graph::textOf(wanted.shape), "; save it in the model's own layout."));
    }
    Tensor values =
        convertedExactly(given, wanted.type, concat("'", file.path, "'"), concat("the ", role, " '", name, "'"));
    values.shape = wanted.shape;
    return values;
}

} // namespace tw
