#include "engine/compiler/families/family.h"
#include "engine/compiler/llvm/kernels/kernel_ir.h"

#include <QRegularExpression>
#include <QTest>

#define VERIFY_HAS(text, part) QVERIFY2((text).contains(part), qPrintable(text))

using namespace tw;

class OutlineTest : public QObject {
    Q_OBJECT

private slots:
    void theLoopNestFollowsThePlan() {
        Schedule schedule{.family = &directFamily,
                          .tileRows = 4,
                          .tileVectors = 2,
                          .unroll = 2,
                          .blockRows = 16,
                          .blockColumns = 32,
                          .blockDepth = 32,
                          .packB = true};
        const auto loops = [&] {
            static const QRegularExpression aside(R"(#.*|\bin 0\.\.|for |:)");
            return QString::fromStdString(outlineOf({parseOperator("matmul:m=64,n=96,k=64"), schedule, {Isa::Avx2}}))
                .remove(aside)
                .simplified();
        };
        VERIFY_HAS(loops(), "column_block 3 depth_block 2 copy the block of B to scratch row_block 4 column_tile 2 "
                            "row_tile 4 sums[4 x 16] = 0 k 32");
        schedule.blockOrder = schedule.tileOrder = Order::Rows;
        VERIFY_HAS(loops(),
                   "row_block 4 depth_block 2 column_block 3 copy the block of B to scratch row_tile 4 column_tile 2");
    }

    void everyFamilyHasALoopNest() {
        const auto nest = [](const char* spec, const KernelFamily& family) {
            return QString::fromStdString(outlineOf({parseOperator(spec), {.family = &family, .jobs = 2}, {Isa::Avx2}}))
                .simplified();
        };
        const char* conv = "conv2d:h=8,w=8,ci=16,co=16,k=3,pad=1,bias=1,act=relu";
        VERIFY_HAS(nest(conv, directFamily), "parallel for job in 0..2: # pixels in 2 parts");
        VERIFY_HAS(nest(conv, winograd4Family), "for product in 0..36");
        VERIFY_HAS(nest(conv, winograd2Family),
                   "sums = inverse_winograd_2x2(products) sums += bias sums = relu(sums) output = sums");
        VERIFY_HAS(nest("conv2d:h=8,w=8,ci=16,co=16,k=3,groups=16", depthwiseFamily), "for output_line in 0..3");
        VERIFY_HAS(nest("dense:m=1,n=4,k=64", dotFamily), "for k in 0..64 step 8");
    }

    void tilesOfSeveralSizesShowOnce() {
        const Schedule schedule{.family = &directFamily,
                                .tileRows = 6,
                                .tileVectors = 2,
                                .blockRows = 13,
                                .blockColumns = 16,
                                .blockDepth = 32};
        const std::string loops = outlineOf({parseOperator("dense:m=13,n=16,k=56,act=relu"), schedule, {Isa::Avx2}});
        QCOMPARE(loops.substr(loops.find("for ")), "for depth_block in 0..2:  # 32 or 24 deep\n"
                                                   "  for row_tile in 0..3:  # 5 or 4 rows\n"
                                                   "    sums[5 x 16] = 0\n"
                                                   "    for k in 0..32:\n"
                                                   "      sums += X[5, k] * W[k, 16]\n"
                                                   "    if depth_block > 0: sums += output\n"
                                                   "    if depth_block == 1:\n"
                                                   "      sums = relu(sums)\n"
                                                   "      output = sums\n"
                                                   "    else:\n"
                                                   "      output = sums\n");
    }
};

QTEST_GUILESS_MAIN(OutlineTest)
#include "outline_test.moc"
