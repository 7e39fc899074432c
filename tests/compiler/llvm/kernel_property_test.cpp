// Random shapes, configs and operands against the reference, for every instruction set.
// TUNEWRIGHT_KERNEL_CASES sets the cases for each, and TUNEWRIGHT_KERNEL_SEED the first seed.
#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/compiler/families/family.h"
#include "engine/compiler/llvm/kernels/kernel_ir.h"
#include "engine/compiler/llvm/linking.h"
#include "engine/compiler/llvm/machine_code.h"
#include "engine/trial/byte_products.h"
#include "tests/compiler/llvm/hard_operands.h"
#include "tests/compiler/llvm/installed_blas.h"
#include "tests/compiler/llvm/random_cases.h"
#include "tests/compiler/llvm/spelled_products.h"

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
            command << QString::number(tensor.bytes());
        }
    }
    QProcess process;
    process.start(command.front(), command.mid(1));
    for (const test::Exercise& exercise : exercises) {
        for (const auto& [tensors, values] :
             {std::pair(inputsOf(op), &exercise.operands.inputs), {constantsOf(op), &exercise.operands.constants}}) {
            for (std::size_t index = 0; index < tensors.size(); ++index) {
                process.write(
                    QByteArray::fromStdString(tensorOfFloats({tensors[index].type}, values->at(index)).bytes));
            }
        }
    }
    process.closeWriteChannel();
    process.waitForFinished(120'000);
    for (const test::Exercise& exercise : exercises) {
        for (int pass = 0; pass < 2; ++pass) {
            const Tensor found{TensorType{op.format.y}, process.read(outputOf(op).bytes()).toStdString()};
            if (found.size() != exercise.expected.size()) {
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
    const bool isExact = plan.op.format.hasIntegerSums() && plan.op.epilogue.isExact();
    for (int draw = 0; isExact && draw < 4; ++draw) {
        exercises.push_back(test::integerExercise(plan.op, std::uint64_t{4} * seed + draw));
    }
    // Attention's outputs are no plain sums. test_attention gives it hard values.
    if (std::holds_alternative<Attention>(plan.op.shape) || plan.op.format.hasIntegerWeights()) {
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
        QTest::addColumn<int>("type");
        QTest::addColumn<int>("share");
        QTest::addColumn<bool>("withBlas");
        int seeds = 0;
        const auto addRow = [&](const char* isa, Precision precision, int share, bool withBlas = false) {
            QTest::newRow(concat(isa, " ", nameOf(precision), withBlas ? " blas" : "").c_str())
                << isa << 1'000'000 * seeds++ << static_cast<int>(precision) << share << withBlas;
        };
        for (const auto& [precision, share] : {std::pair(Precision::F32, 100),
                                               {Precision::F16, 10},
                                               {Precision::BF16, 4},
                                               {Precision::W8, 6},
                                               {Precision::W4, 10},
                                               {Precision::I8, 30}}) {
            for (const char* isa : {"sse2", "avx2", "avx512", "neon"}) {
                addRow(isa, precision, share);
            }
        }
        for (const char* isa : {"avxvnni", "avx512vnni", "dotprod", "i8mm"}) {
            addRow(isa, Precision::I8, 30);
        }
        for (const char* isa : {"sse2", "avx2", "avx512", "neon"}) {
            addRow(isa, Precision::F32, 30, true);
            addRow(isa, Precision::F16, 3, true);
        }
    }

    void agreesWithTheReference() {
        QFETCH(QString, isa);
        QFETCH(int, seeds);
        QFETCH(int, type);
        QFETCH(int, share);
        QFETCH(bool, withBlas);
        std::string blas = withBlas ? test::installedBlas() : "";
        const Target target = parseTarget(isa.toStdString(), hostTarget().os);
        // Where this processor lacks the vectors, LLVM splits them, or qemu stands in.
        Target machine = canRun(withByteProducts(hostTarget()), target) ? target : hostTarget();
        QStringList command = {CALL_KERNEL};
        if (!target.isArm() && machine.isArm()) {
            QSKIP("x86 code cannot run here.");
        }
        if (target.isArm() && machine != target) {
            machine = {target.isa, Os::Linux};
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
            if (withBlas) {
                blas = "libplain.so";
                QCOMPARE(
                    QProcess::execute(clang, {"--target=aarch64-linux-gnu", "-fuse-ld=lld", "-O1", "-shared", "-fPIC",
                                              QFINDTESTDATA("plain_blas.c"), "-o", folder_.filePath(blas.c_str())}),
                    0);
                command.insert(1, "LD_LIBRARY_PATH=" + folder_.path());
                command.insert(1, "-E");
            }
        }
        if (withBlas && blas.empty()) {
            algorithms_.insert(&blasFamily); // This skip is its report.
            QSKIP("OpenBLAS is not installed.");
        }

        const auto module = pathFromText(folder_.filePath("kernel.module").toStdString());
        const int cases = setting("TUNEWRIGHT_KERNEL_CASES", target == hostTarget() ? 3 * share : share);
        const int firstSeed = setting("TUNEWRIGHT_KERNEL_SEED", seeds);
        for (int seed = firstSeed; seed < firstSeed + cases; ++seed) {
            const test::KernelCase drawn =
                (withBlas ? test::randomBlasCase : test::randomCase)(seed, target, static_cast<Precision>(type));
            const Plan plan = planFor(drawn.op, drawn.config, target, drawn.threads);
            algorithms_.insert(plan.schedule.family);
            IrModule ir = kernelIr(plan, "kernel");
            if (machine.isa != target.isa && plan.micro.termsPerStep() > 1) {
                IrModule real = kernelIr(plan, "kernel");
                const bool hasPairs = plan.micro.instruction == MicroKernel::Pairs;
                QVERIFY(QByteArray::fromStdString(compile(real, target, Emit::Assembly))
                            .contains(hasPairs ? "vpmaddwd" : "vpdpbusd"));
                test::spellOutProducts(ir);
            }
            linkShared(
                {machine, {compile(ir, machine, Emit::Object)}, kernelFunctionNames("kernel"), module, {}, blas});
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
