#include "engine/runner/operators/tensors.h"

#include "engine/base/text.h"
#include "engine/runner/notes.h"
#include "engine/trial/element_bytes.h"
#include "engine/trial/tensor.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tw {
namespace {

Buffer bufferFor(const TensorInfo& tensor) {
    Buffer buffer(tensor.name, bytesOf(tensor.type));
    // Its end meets the guard page, so it starts as well aligned as its rows are.
    buffer.resize(tensor.bytes(), bytesOf(tensor.type));
    return buffer;
}

std::vector<Buffer> buffersFor(const std::vector<TensorInfo>& tensors, const std::vector<std::vector<float>>& values) {
    std::vector<Buffer> buffers;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        const std::string bytes = tensorOfFloats({tensors[i].type}, values[i]).bytes;
        std::ranges::copy(std::as_bytes(std::span(bytes)), buffers.emplace_back(bufferFor(tensors[i])).bytes().begin());
    }
    return buffers;
}

/// `converted` holds them unless they are float32.
std::span<const float> valuesIn(const Buffer& buffer, const TensorInfo& tensor, std::vector<float>& converted) {
    if (tensor.type == ElementType::F32) {
        return buffer.floats();
    }
    converted = Tensor{TensorType{tensor.type}, std::string(viewOf(buffer.bytes()))}.floats();
    return converted;
}

/// Such as "Y[3,17]".
std::string elementName(const TensorInfo& tensor, std::int64_t index) {
    std::vector<std::string> coordinates(tensor.shape.size());
    for (std::size_t axis = tensor.shape.size(); axis-- > 0; index /= tensor.shape[axis]) {
        coordinates[axis] = concat(index % tensor.shape[axis]);
    }
    return concat(tensor.name, "[", join(coordinates, ","), "]");
}

void requireUnchanged(const std::vector<TensorInfo>& tensors, const std::vector<Buffer>& buffers,
                      const std::vector<std::vector<float>>& originals) {
    for (std::size_t i = 0; i < buffers.size(); ++i) {
        std::vector<float> converted;
        const std::span<const float> found = valuesIn(buffers[i], tensors[i], converted);
        if (std::memcmp(found.data(), originals[i].data(), found.size_bytes()) != 0) {
            const auto index = std::ranges::mismatch(found, originals[i]).in1 - found.begin();
            throw Refusal{Status::WrongResult,
                          concat("The kernel changed ", elementName(tensors[i], index), ", which it may only read.")}
                .at(tensors[i].name, concat(index), concat(originals[i][index]), concat(found[index]));
        }
    }
}

} // namespace

Tensors::Tensors(const Operator& op, Expectation expectation)
    : output(bufferFor(outputOf(op))), op_(op), expectation_(std::move(expectation)),
      operands_(randomOperands(op, expectation_.seed)) {
    inputs = buffersFor(inputsOf(op), operands_.inputs);
    constants = buffersFor(constantsOf(op), operands_.constants);
    output.fillWithPoison();
}

std::size_t Tensors::bytesFor(const Operator& op) {
    std::int64_t elements = 3 * outputOf(op).elements();
    for (const std::vector<TensorInfo>& tensors : {inputsOf(op), constantsOf(op)}) {
        for (const TensorInfo& tensor : tensors) {
            elements += 2 * tensor.elements();
        }
    }
    return elements * sizeof(float);
}

void Tensors::reset(bool mirrored) {
    if (mirrored != mirrored_ && !expectation_.mirroredOutput.empty()) {
        mirrored_ = mirrored;
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            std::vector<float>& values = operands_.inputs[i];
            std::ranges::transform(values, values.begin(), std::negate<>());
            std::ranges::copy(values, inputs[i].floats().begin());
        }
    }
    output.fillWithPoison();
}

void Tensors::checkConstants() const {
    requireUnchanged(constantsOf(op_), constants, operands_.constants);
}

void Tensors::checkInputs() const {
    requireUnchanged(inputsOf(op_), inputs, operands_.inputs);
}

Deviation Tensors::checkOutput() const {
    const std::vector<float>& expected = mirrored_ ? expectation_.mirroredOutput : expectation_.output;
    const std::vector<float> exact = exactValuesOf(op_);
    std::vector<float> converted;
    const std::span<const float> values = valuesIn(output, outputOf(op_), converted);
    const OutputErrors check = tw::checkOutput(expected, values, expectation_.tolerance, exact);
    const Deviation largest{check.largestError, expectation_.tolerance};
    if (!check.firstBad) {
        return largest;
    }
    const std::size_t index = *check.firstBad;
    const float found = values[index];
    const auto allowed =
        static_cast<float>(std::ranges::count(exact, expected[index]) > 0 ? 0 : expectation_.tolerance);
    const bool poisoned = std::bit_cast<std::int32_t>(found) == -1;
    const std::string what = poisoned ? " was not written, or comes from memory that was not" : concat(" is ", found);
    throw Refusal{Status::WrongResult,
                  concat(elementName(outputOf(op_), static_cast<std::int64_t>(index)), what, "; expected ",
                         expected[index], " within ", allowed, " (wrong values: ", check.badCount, " of ",
                         expected.size(), ")."),
                  largest}
        .at(outputOf(op_).name, concat(index), concat(expected[index]), poisoned ? "not written" : concat(found))
        .with(fact::tolerance, concat(allowed))
        .with(fact::wrongCount, concat(check.badCount));
}

} // namespace tw
