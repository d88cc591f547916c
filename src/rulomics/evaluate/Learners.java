import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import weka.classifiers.Classifier;
import weka.core.Instances;

/**
 * Runs Weka's rule learners on many folds in one JVM; Weka's own command line takes one per fit.
 *
 * <p>Arguments: a folder of files 0.arff, 1.arff, ..., their number, the number of threads, and the
 * learners. Rows whose class is missing are the test. Prints a line per file, learner and test row:
 * the file's number, the learner's, and the score of each class.
 */
public class Learners {
    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[0]);
        IntStream files = IntStream.range(0, Integer.parseInt(arguments[1]));
        List<String> learners = List.of(arguments).subList(3, arguments.length);
        new ForkJoinPool(Integer.parseInt(arguments[2]))
            .submit(() -> files.parallel().forEach(file -> System.out.print(run(folder, file, learners))))
            .get();
    }

    static String run(Path folder, int file, List<String> learners) {
        try (Reader reader = Files.newBufferedReader(folder.resolve(file + ".arff"))) {
            Instances all = new Instances(reader);
            all.setClassIndex(all.numAttributes() - 1);
            StringBuilder lines = new StringBuilder();
            for (int at = 0; at < learners.size(); at++) {
                Class<?> type = Class.forName("weka.classifiers.rules." + learners.get(at));
                Classifier learner = (Classifier) type.getDeclaredConstructor().newInstance();
                Instances training = new Instances(all);
                training.deleteWithMissingClass();
                learner.buildClassifier(training);
                for (int row = training.numInstances(); row < all.numInstances(); row++) {
                    lines.append(file).append(' ').append(at);
                    for (double score : learner.distributionForInstance(all.instance(row))) {
                        lines.append(' ').append(score);
                    }
                    lines.append('\n');
                }
            }
            return lines.toString();
        } catch (Exception error) {
            throw new RuntimeException(error);
        }
    }
}
