// Random shapes, configs and operands against the reference, for every instruction set.
// TUNEWRIGHT_KERNEL_CASES sets the cases for each, and TUNEWRIGHT_KERNEL_SEED the first seed.
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/compiler/families/family.h"
#include "engine/compiler/llvm/kernels/kernel_ir.h"
#include "engine/compiler/llvm/linking.h"
#include "engine/compiler/llvm/machine_code.h"
#include "tests/compiler/llvm/hard_operands.h"
#include "tests/compiler/llvm/random_cases.h"

#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTest>

#include <set>

using namespace tw;

namespace {

int setting(const char* name, int fallback) {
    return qEnvironmentVariableIsSet(name) ? qEnvironmentVariableIntValue(name) : fallback;
}

/// What is wrong with the module's outputs, or nothing.
std::string fault(QStringList command, const std::filesystem::path& module, const Operator& op,
                  const std::vector<test::Exercise>& exercises) {
    command << QString::fromStdString(pathText(module)) << "kernel" << QString::number(inputsOf(op).size())
            << QString::number(constantsOf(op).size());
    for (const std::vector<TensorInfo>& tensors : {inputsOf(op), constantsOf(op), {outputOf(op)}}) {
        for (const TensorInfo& tensor : tensors) {
            command << QString::number(tensor.elements());
        }
    }
    QProcess process;
    process.start(command.front(), command.mid(1));
    for (const test::Exercise& exercise : exercises) {
        for (const auto* tensors : {&exercise.operands.inputs, &exercise.operands.constants}) {
            for (const std::vector<float>& tensor : *tensors) {
                process.write(reinterpret_cast<const char*>(tensor.data()),
                              std::ssize(std::as_bytes(std::span(tensor))));
            }
        }
    }
    process.closeWriteChannel();
    process.waitForFinished(120'000);
    for (const test::Exercise& exercise : exercises) {
        std::vector<float> found(exercise.expected.size());
        const qint64 bytes = std::ssize(std::as_bytes(std::span(found)));
        for (int pass = 0; pass < 2; ++pass) {
            if (process.read(reinterpret_cast<char*>(found.data()), bytes) != bytes) {
                return "crashed: " + process.readAllStandardError().toStdString();
            }
            if (std::string problem = exercise.faultIn(found); !problem.empty()) {
                return problem;
            }
        }
    }
    return {};
}

std::vector<test::Exercise> exercisesFor(const Plan& plan, int seed) {
    std::vector<test::Exercise> exercises = {test::plainExercise(plan.op)};
    if (std::holds_alternative<Attention>(plan.op.shape)) {
        // Its outputs are no plain sums. test_attention gives it hard values.
        std::ranges::fill(exercises[0].tolerances, toleranceFor(exercises[0].expected));
        return exercises;
    }
    // Only Winograd's way through its code depends on the values.
    constexpr int mostDraws = 8;
    for (int draw = 0; draw < (plan.product.sumsTaps ? 2 : mostDraws); ++draw) {
        exercises.push_back(test::hardExercise(plan.op, std::uint64_t{mostDraws} * seed + draw));
    }
    return exercises;
}

} // namespace

class KernelPropertyTest : public QObject {
    Q_OBJECT

private slots:
    void agreesWithTheReference_data() {
        QTest::addColumn<QString>("isa");
        QTest::addColumn<int>("seeds");
        int seeds = 0;
        for (const char* isa : {"sse2", "avx2", "avx512", "neon"}) {
            QTest::newRow(isa) << isa << 1'000'000 * seeds++;
        }
    }

    void agreesWithTheReference() {
        QFETCH(QString, isa);
        QFETCH(int, seeds);
        const Target target = parseTarget(isa.toStdString(), hostTarget().os);
        // Where this processor lacks the vectors, LLVM splits them, or qemu stands in.
        Target machine = canRun(hostTarget(), target) ? target : hostTarget();
        QStringList command = {CALL_KERNEL};
        if (target.isa == Isa::Neon && machine.isa != Isa::Neon) {
            machine = {Isa::Neon, Os::Linux};
            const QString caller = folder_.filePath("call_kernel");
            const QString clang = QStandardPaths::findExecutable("clang-19");
            const QString qemu = QStandardPaths::findExecutable("qemu-aarch64");
            if (clang.isEmpty() || qemu.isEmpty()) {
                QSKIP("NEON needs clang-19 and qemu-aarch64 here.");
            }
            QCOMPARE(QProcess::execute(clang, {"--target=aarch64-linux-gnu", "-fuse-ld=lld", "-O1",
                                               QFINDTESTDATA("call_kernel.c"), "-o", caller}),
                     0);
            command = {qemu, "-L", "/usr/aarch64-linux-gnu", caller};
        }

        const auto module = pathFromText(folder_.filePath("kernel.module").toStdString());
        const int cases = setting("TUNEWRIGHT_KERNEL_CASES", target == hostTarget() ? 300 : 100);
        const int firstSeed = setting("TUNEWRIGHT_KERNEL_SEED", seeds);
        for (int seed = firstSeed; seed < firstSeed + cases; ++seed) {
            const test::KernelCase drawn = test::randomCase(seed, target);
            const Plan plan = planFor(drawn.op, drawn.config, target, drawn.threads);
            algorithms_.insert(plan.schedule.family);
            IrModule ir = kernelIr(plan, "kernel");
            if (machine.isa == Isa::Neon && target.isa != Isa::Neon) {
                QSKIP("x86 code cannot run here.");
            }
            linkShared({machine, {compile(ir, machine, Emit::Object)}, kernelFunctionNames("kernel"), module, {}});
            const std::string problem = fault(command, module, drawn.op, exercisesFor(plan, seed));
            QVERIFY2(problem.empty(), concat("seed ", seed, ": ", specOf(drawn.op), " --threads ", drawn.threads,
                                             " --config ", textOf(drawn.config), ": ", problem)
                                          .c_str());
        }
    }

    void reachedEveryAlgorithm() { QCOMPARE(algorithms_.size(), kernelFamilies.size()); }

private:
    QTemporaryDir folder_;
    std::set<const KernelFamily*> algorithms_;
};

QTEST_GUILESS_MAIN(KernelPropertyTest)
#include "kernel_property_test.moc"
