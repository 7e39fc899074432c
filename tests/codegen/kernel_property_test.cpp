// Random shapes and configs against the reference, for every instruction set.
// TUNEWRIGHT_KERNEL_CASES sets the cases for each, and TUNEWRIGHT_KERNEL_SEED the first seed.
#include "engine/codegen/kernel_ir.h"
#include "engine/codegen/linking.h"
#include "engine/codegen/machine_code.h"
#include "engine/measure/reference.h"
#include "engine/platform/host.h"
#include "engine/task/text.h"
#include "tests/codegen/random_cases.h"

#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <QTest>

#include <cstring>
#include <set>

using namespace tw;

namespace {

int setting(const char* name, int fallback) {
    return qEnvironmentVariableIsSet(name) ? qEnvironmentVariableIntValue(name) : fallback;
}

/// What is wrong with the module's output, or nothing.
std::string fault(QStringList command, const std::filesystem::path& module, const Operator& op) {
    const Operands operands = randomOperands(op);
    const std::vector<float> expected = referenceOutput(op, operands);
    command << QString::fromStdString(pathText(module)) << "kernel" << QString::number(operands.inputs.size())
            << QString::number(operands.constants.size());
    QByteArray bytes;
    for (const auto* tensors : {&operands.inputs, &operands.constants}) {
        for (const std::vector<float>& tensor : *tensors) {
            command << QString::number(tensor.size());
            bytes.append(reinterpret_cast<const char*>(tensor.data()), std::ssize(std::as_bytes(std::span(tensor))));
        }
    }
    command << QString::number(expected.size());

    QProcess process;
    process.start(command.front(), command.mid(1));
    process.write(bytes);
    process.waitForFinished(120'000);
    const QByteArray output = process.readAllStandardOutput();
    std::vector<float> found(2 * expected.size());
    if (static_cast<std::size_t>(output.size()) != found.size() * sizeof(float)) {
        return "crashed: " + process.readAllStandardError().toStdString();
    }
    std::memcpy(found.data(), output.data(), found.size() * sizeof(float));
    for (const auto pass : {std::span(found).first(expected.size()), std::span(found).last(expected.size())}) {
        if (const auto bad = checkOutput(expected, pass, toleranceFor(expected)).firstBad) {
            return concat("output ", *bad, " is ", pass[*bad], ", not ", expected[*bad]);
        }
    }
    return {};
}

} // namespace

class KernelPropertyTest : public QObject {
    Q_OBJECT

private slots:
    void agreesWithTheReference_data() {
        QTest::addColumn<QString>("isa");
        for (const char* isa : {"sse2", "avx2", "avx512", "neon"}) {
            QTest::newRow(isa) << isa;
        }
    }

    void agreesWithTheReference() {
        QFETCH(QString, isa);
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
        const int firstSeed = setting("TUNEWRIGHT_KERNEL_SEED", 1'000'000 * static_cast<int>(target.isa));
        for (int seed = firstSeed; seed < firstSeed + cases; ++seed) {
            const test::KernelCase drawn = test::randomCase(seed, target);
            const Plan plan = planFor(drawn.op, drawn.config, target, drawn.threads);
            algorithms_.insert(plan.schedule.algorithm);
            IrModule ir = kernelIr(plan, "kernel");
            if (machine.isa == Isa::Neon && target.isa != Isa::Neon) {
                QSKIP("x86 code cannot run here.");
            }
            linkShared({machine, {compile(ir, machine, Emit::Object)}, kernelFunctionNames("kernel"), module, {}});
            const std::string problem = fault(command, module, drawn.op);
            QVERIFY2(problem.empty(), concat("seed ", seed, ": ", specOf(drawn.op), " --threads ", drawn.threads,
                                             " --config ", textOf(drawn.config), ": ", problem)
                                          .c_str());
        }
    }

    void reachedEveryAlgorithm() { QCOMPARE(algorithms_.size(), std::size_t{5}); }

private:
    QTemporaryDir folder_;
    std::set<Algorithm> algorithms_;
};

QTEST_GUILESS_MAIN(KernelPropertyTest)
#include "kernel_property_test.moc"
