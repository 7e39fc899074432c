#include "engine/actions/doctor.h"
#include "tests/toolchains/tools.h"
#include "tests/tuning/scripted_bench.h"

#include <set>

using namespace tw;
using namespace tw::test;

class DiagnosisTest : public QObject {
    Q_OBJECT

private slots:
    void aScannerThatDelaysNewModulesIsReported() {
        Script script;
        std::set<std::filesystem::path> scanned;
        script.status = [&](int, int) {
            script.clock += scanned.insert(script.measured.back().module.file).second ? 0.25 : 0;
            return Status::Ok;
        };
        ScriptedBench bench(script);
        Errands errands(bench);
        const Diagnosis diagnosis = diagnose(errands);
        QCOMPARE(diagnosis.warnings.size(), 1);
        VERIFY_SAYS(diagnosis.warnings.front(), "250 ms longer to load");
    }

    void aModuleThatCannotBeLoadedNamesTheLoader() {
        Script script;
        script.knownGood = {Status::LoadError, Phase::Load, "It is blocked."};
        ScriptedBench bench(script);
        Errands errands(bench);
        const StageReport last = diagnose(errands).stages.back();
        QCOMPARE(last.errorCode(), "loader_broken");
        VERIFY_SAYS(last.message.text(), "noexec");
    }

    void aSlowMachineOrOneDelayIsNoScanner() {
        Script script;
        script.status = [&](int, int run) {
            script.clock += run == 0 ? 3 : 0.25;
            return Status::Ok;
        };
        ScriptedBench bench(script);
        Errands errands(bench);
        const Diagnosis diagnosis = diagnose(errands);
        QVERIFY(diagnosis.warnings.empty());
        QVERIFY(diagnosis.firstLoadSeconds.value_or(1) < 1e-6);
    }
};

QTEST_GUILESS_MAIN(DiagnosisTest)
#include "test_doctor.moc"
