// The code that runs a model: a function for each step, and the one that calls them all.
#include "engine/base/text.h"
#include "engine/compiler/families/kernel_sizes.h"
#include "engine/compiler/llvm/entry_points.h"
#include "engine/compiler/llvm/kernels/kernel_ir.h"
#include "engine/compiler/llvm/loop_nest.h"
#include "engine/compiler/llvm/model_build.h"
#include "engine/compiler/llvm/processor_state.h"
#include "engine/compiler/program/call_sizes.h"

namespace tw {
namespace {

using network::Buffer;
using network::View;

class ModelEmitter {
public:
    ModelEmitter(IrModule& ir, const PlannedModel& planned, const std::map<std::string, std::string>& symbols)
        : ir_(ir), planned_(planned), program_(planned.program), request_(planned.request), symbols_(symbols) {}

    void emit() {
        Values steps;
        for (std::size_t step = 0; step < program_.steps.size(); ++step) {
            steps.push_back(defineStep(step));
            LLVMSetLinkage(steps.back(), request_.exportsSteps ? LLVMExternalLinkage : LLVMInternalLinkage);
        }
        const bool sized = !program_.openSizes.empty();
        Code code(ir_, planned_.prefix + runSuffixOf(program_), Type::Int32,
                  std::vector(Threads + (sized ? 2 : 1), Type::Pointer));
        Values arguments = code.parameters();
        Value sizes = sized ? arguments.front() : nullptr;
        arguments.erase(arguments.begin(), arguments.begin() + (sized ? 1 : 0));
        const Values status = code.when(emitSizesCheck(code, program_, sizes), {code.int32(SizeOutOfRange)},
                                        [&](const Values&) { return Values{emitRun(code, steps, sizes, arguments)}; });
        code.finish(status[0]);
    }

private:
    Value emitRun(Code& code, const Values& steps, Value sizes, const Values& arguments) const {
        if (planned_.memory.hasState) {
            code.setEntry(arguments[Scratch], 0, Int(ModelRan).in(code));
        }
        for (int slot = 0; slot < std::ssize(program_.openSizes); ++slot) {
            code.setEntry(arguments[Scratch], network::stateEntryOf(slot), code.indexEntry(sizes, slot).in(code));
        }
        for (Value step : steps) {
            code.call(step, arguments);
        }
        return planned_.memory.hasState ? LLVMBuildLoad2(code.builder(), code.int32Type(), arguments[Scratch], "status")
                                        : code.int32(ModelRan);
    }

    CallFrame frameOf(Code& code, const Values& arguments) const {
        const auto startOf = [this, &code, arguments](network::BufferId id) {
            const Buffer& buffer = program_.buffers[id];
            const bool isGiven = buffer.place == Buffer::Place::Input || buffer.place == Buffer::Place::Output;
            const Ptr start =
                isGiven ? code.pointerEntry(arguments[buffer.place == Buffer::Place::Input ? Inputs : Outputs],
                                            static_cast<std::int64_t>(buffer.position))
                        : code.pointer(arguments[buffer.place == Buffer::Place::Weights ? Packed : Scratch]) +
                              planned_.memory.buffers[id];
            return Ptr{&code, start.value(), 0, Vectors(code, request_.target).of(buffer.type).elementType()};
        };
        const auto valueOf = [&code, arguments](const graph::Size& size) {
            return graph::valueOf<Int>(size, [&](const graph::Factor& named) {
                return code.indexEntry(arguments[Scratch], network::stateEntryOf(named.slot));
            });
        };
        return {startOf, valueOf};
    }

    Value defineNest(const std::string& name, const network::LoopNest& nest) const {
        const network::LoopPlan plan(nest, request_.target, request_.threads);
        return defineRun(ir_, name, plan.jobs, [&](Code& code, const Values& arguments, const Int& job) {
            const Vectors vectors(code, request_.target);
            withFlushToZero(code, request_.target,
                            [&] { emitLoopNest(vectors, nest, plan, frameOf(code, arguments), job); });
        });
    }

    void emitCall(Code& code, const Values& arguments, std::size_t step, const network::KernelCall& call) const {
        const CallFrame frame = frameOf(code, arguments);
        const auto addressesOf = [&](const std::vector<View>& views) {
            return transformed(views, [&](const View& view) { return frame.addressOf(view).value(); });
        };
        const bool late = !call.lateConstants.empty();
        Value packed = (code.pointer(arguments[late ? Scratch : Packed]) + planned_.memory.packed[step]).value();
        if (late) {
            code.call(symbols_.at(specOf(call.ops.front())) + "_pack",
                      {code.tableOf(addressesOf(call.lateConstants)), packed});
        }
        Values outputs = addressesOf({call.output});
        if (!ownSizesOf(call.ops.front()).empty()) {
            outputs.push_back(code.tableOf(
                transformed(call.sizes, [&](const graph::Size& size) { return frame.valueOf(size).in(code); })));
        }
        const Values given = {code.tableOf(addressesOf(call.inputs)), code.tableOf(outputs), packed,
                              (code.pointer(arguments[Scratch]) + planned_.memory.kernelScratch[step]).value(),
                              arguments[Threads]};
        const Int rows = frame.valueOf(call.rows);
        const std::function<void(std::size_t)> callFrom = [&](std::size_t index) {
            const Operator& op = call.ops[index];
            Value suffices = index + 1 == call.ops.size() ? code.equal(0, 0) : code.less(rows, graph::rowsOf(op) + 1);
            code.when(
                suffices, [&] { code.call(runFunctionName(op, symbols_.at(specOf(op))), given); },
                [&] { callFrom(index + 1); });
        };
        callFrom(0);
    }

    Value defineStep(std::size_t index) const {
        const network::Step& step = program_.steps[index];
        const std::string name = stepFunctionName(planned_.prefix, index);
        if (step.turns == 1 && step.works.size() == 1 && step.call() == nullptr) {
            return defineNest(name, *step.nests().front());
        }
        std::map<const network::LoopNest*, Value> nests;
        for (const network::LoopNest* nest : step.nests()) {
            Value function = nests[nest] = defineNest(concat(name, '_', nests.size()), *nest);
            LLVMSetLinkage(function, LLVMInternalLinkage);
        }
        return defineRun(ir_, name, 1, [&](Code& code, const Values& arguments, const Int& /*job*/) {
            code.loop(0, frameOf(code, arguments).valueOf(step.turns), 1, [&](const Int& turn) {
                if (step.turns != 1) {
                    code.setEntry(arguments[Scratch], network::stateEntryOf(network::turnSlot), turn.in(code));
                }
                for (const network::Work& work : step.works) {
                    if (const auto* nest = std::get_if<network::LoopNest>(&work)) {
                        code.call(nests.at(nest), arguments);
                    } else {
                        emitCall(code, arguments, index, std::get<network::KernelCall>(work));
                    }
                }
            });
        });
    }

    IrModule& ir_;
    const PlannedModel& planned_;
    const network::Program& program_;
    const BuildModel& request_;
    const std::map<std::string, std::string>& symbols_;
};

} // namespace

IrModule modelIr(const PlannedModel& planned, const std::map<std::string, std::string>& symbols) {
    IrModule ir;
    ModelEmitter(ir, planned, symbols).emit();
    return ir;
}

} // namespace tw
