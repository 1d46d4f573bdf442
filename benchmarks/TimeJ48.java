import java.lang.management.ManagementFactory;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Builds J48 on an ARFF file several times, and prints the CPU seconds and leaves of each. */
public class TimeJ48 {
    public static void main(String[] arguments) throws Exception {
        Instances data = DataSource.read(arguments[0]);
        data.setClassIndex(data.numAttributes() - 1);
        for (int run = 0; run < Integer.parseInt(arguments[1]); run++) {
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            J48 tree = new J48();
            tree.buildClassifier(data);
            long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            System.out.println((end - start) / 1e9 + " " + tree.measureNumLeaves());
        }
    }
}
