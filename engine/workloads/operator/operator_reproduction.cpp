#include "engine/base/qt/template_text.h"
#include "engine/runner/reference.h"
#include "engine/trial/blas.h"
#include "engine/trial/tensor.h"
#include "engine/workloads/operator/operator_workload.h"

namespace tw {
namespace {

/// The arguments are the operator's inputs, its constants and its output, in that order.
constexpr std::string_view adapter = R"(#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t @NAME@_packed_bytes(void);
size_t @NAME@_scratch_bytes(void);
void @NAME@_pack(const void* const* constants, void* packed);
void @NAME@_run(const void* const* inputs, void* const* outputs, const void* packed, void* scratch,
    const void* threads);

static void* poisoned(size_t bytes) {
    return memset((void*)(((uintptr_t)malloc(bytes + 64) + 63) / 64 * 64), 0xff, bytes);
}

void tw_call(void* const* arguments) {
    void* packed = poisoned(@NAME@_packed_bytes());
    @NAME@_pack((const void* const*)arguments + @CONSTANTS@, packed);
    @NAME@_run((const void* const*)arguments, arguments + @OUTPUT@, packed,
        poisoned(@NAME@_scratch_bytes()), NULL);
}
)";

} // namespace

Reproduction operatorReproduction(const Operator& op, const ReproductionRequest& request, const std::string& blas) {
    const Expectation expectation = expectationFor(op);
    const Operands operands = randomOperands(op, expectation.seed);
    Reproduction made{.atol = expectation.tolerance};
    const auto add = [&](const std::vector<TensorInfo>& tensors, const std::vector<std::vector<float>>& values) {
        for (std::size_t index = 0; index < tensors.size(); ++index) {
            const TensorInfo& tensor = tensors[index];
            const ElementType inC = isNarrowFloat(tensor.type) ? ElementType::U16 : tensor.type;
            made.arguments.push_back({Argument{tensor.name, inC, Role::Input, tensor.elements()},
                                      tensorOfFloats({tensor.type}, values[index]).bytes});
        }
    };
    add(inputsOf(op), operands.inputs);
    add(constantsOf(op), operands.constants);
    const TensorInfo output = outputOf(op);
    made.arguments.push_back({Argument{output.name, output.type, Role::Output, output.elements()},
                              {},
                              tensorOfFloats({output.type}, expectation.output).bytes});

    BuildModule unlinked = request.build;
    unlinked.module.clear();
    const KernelObject object = request.askBuilder(unlinked).object;
    made.candidate = {.file = "candidate.c", .linked = {"kernel.o"}};
    if (callsBlas(request.build.config)) {
        const Os os = request.build.target.os;
        made.candidate.linked.push_back(os == Os::MacOs ? "-Wl,-framework,Accelerate" : "-l:" + blas);
    }
    made.code = {{"kernel.o", object.code},
                 {"kernel.ll", request.askBuilder(ListCode{request.build, Listing::Ir}).listing},
                 {"kernel.s", request.askBuilder(ListCode{request.build, Listing::Assembly}).listing},
                 {"candidate.c", filled(adapter, {{"NAME", object.symbol},
                                                  {"CONSTANTS", concat(operands.inputs.size())},
                                                  {"OUTPUT", concat(made.arguments.size() - 1)}})}};
    made.guide = "The kernel is `kernel.o`; `kernel.ll` and `kernel.s` are its LLVM IR and its assembly.";
    return made;
}

} // namespace tw
