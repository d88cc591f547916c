import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import weka.classifiers.Classifier;
import weka.core.Instances;

/**
 * Runs Weka's rule learners on many folds in one JVM; Weka's own command line takes one per fit.
 *
 * <p>Arguments: a folder of files 0.arff, 1.arff, ..., their number, and the learners. The last rows
 * of a file, whose class is missing, are the test. Prints a line per file, learner and test row: the
 * learner's number and the score of each class.
 */
public class Learners {
    public static void main(String[] arguments) throws Exception {
        for (int file = 0; file < Integer.parseInt(arguments[1]); file++) {
            Instances all;
            try (Reader reader = Files.newBufferedReader(Path.of(arguments[0], file + ".arff"))) {
                all = new Instances(reader);
            }
            all.setClassIndex(all.numAttributes() - 1);
            for (int at = 2; at < arguments.length; at++) {
                Class<?> type = Class.forName("weka.classifiers.rules." + arguments[at]);
                Classifier learner = (Classifier) type.getDeclaredConstructor().newInstance();
                Instances training = new Instances(all);
                training.deleteWithMissingClass();
                learner.buildClassifier(training);
                for (int row = training.numInstances(); row < all.numInstances(); row++) {
                    StringBuilder line = new StringBuilder().append(at - 2);
                    for (double score : learner.distributionForInstance(all.instance(row))) {
                        line.append(' ').append(score);
                    }
                    System.out.println(line);
                }
            }
        }
    }
}
