import java.io.*;
import java.lang.reflect.Field;
import java.util.*;
import weka.classifiers.trees.Id3;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.j48.*;
import weka.core.*;

/**
 * Runs Weka for weka.py. Each line of input is a job, and each line of output its result as JSON.
 *
 * A job is "FILE id3" or "FILE j48 CONFIDENCE MIN_LEAF PRUNE RAISING", with tabs between. Weka
 * rounds the trees that it prints, so they are read from its private fields instead.
 */
public class Driver {
    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            String[] job = line.split("\t");
            Instances data;
            try (Reader file = new BufferedReader(new FileReader(job[0]))) {
                data = new Instances(file);
            }
            data.setClassIndex(data.numAttributes() - 1);
            System.out.println(job[1].equals("id3") ? id3(data) : j48(data, job));
        }
    }

    static String j48(Instances data, String[] job) throws Exception {
        J48 model = new J48();
        model.setConfidenceFactor(Float.parseFloat(job[2]));
        model.setMinNumObj(Integer.parseInt(job[3]));
        model.setUnpruned(!Boolean.parseBoolean(job[4]));
        model.setSubtreeRaising(Boolean.parseBoolean(job[5]));
        model.buildClassifier(data);
        List<String> probabilities = new ArrayList<>();
        List<Integer> predictions = new ArrayList<>();
        for (int row = 0; row < data.numInstances(); row++) {
            probabilities.add(Arrays.toString(model.distributionForInstance(data.instance(row))));
            predictions.add((int) model.classifyInstance(data.instance(row)));
        }
        Object root = field(model, J48.class, "m_root");
        return String.format(
            "{\"tree\": %s, \"probabilities\": %s, \"predictions\": %s, \"unsent\": %s}",
            j48Node(root, 0), probabilities, predictions, unsent(root));
    }

    /** The most weight that a split counts in a branch, and that the child there does not hold. */
    static double unsent(Object node) throws Exception {
        if ((boolean) field(node, ClassifierTree.class, "m_isLeaf")) {
            return 0;
        }
        double most = 0;
        int branch = 0;
        for (Object child : (Object[]) field(node, ClassifierTree.class, "m_sons")) {
            double counted = test(node).distribution().perBag(branch++);
            double held = test(child).distribution().total();
            most = Math.max(most, Math.max(Math.abs(counted - held), unsent(child)));
        }
        return most;
    }

    /** A leaf is described by the weights that it predicts from. An empty one takes a label. */
    static String j48Node(Object node, int labelAbove) throws Exception {
        Distribution own = test(node).distribution();
        int label = Utils.gr(own.total(), 0) ? own.maxClass() : labelAbove;
        if ((boolean) field(node, ClassifierTree.class, "m_isLeaf")) {
            return leaf(label, own.total(), own.numIncorrect());
        }
        C45Split test = (C45Split) test(node);
        List<String> children = new ArrayList<>();
        for (Object child : (Object[]) field(node, ClassifierTree.class, "m_sons")) {
            children.add(j48Node(child, label));
        }
        return String.format(
            "{\"attribute\": %s, \"threshold\": %s, \"children\": %s}",
            test.attIndex(), field(test, C45Split.class, "m_splitPoint"), children);
    }

    static String id3(Instances data) throws Exception {
        Id3 model = new Id3();
        model.buildClassifier(data);
        return String.format("{\"tree\": %s}", id3Node(model, Collections.list(rows(data))));
    }

    /** Id3 keeps no counts, so the rows are sent down again. */
    static String id3Node(Object node, List<Instance> rows) throws Exception {
        Attribute attribute = (Attribute) field(node, Id3.class, "m_Attribute");
        if (attribute == null) {
            double label = (double) field(node, Id3.class, "m_ClassValue");
            long errors = rows.stream().filter(row -> row.classValue() != label).count();
            return leaf(Double.isNaN(label) ? null : (Integer) (int) label, rows.size(), errors);
        }
        List<String> children = new ArrayList<>();
        for (Object child : (Object[]) field(node, Id3.class, "m_Successors")) {
            List<Instance> part = new ArrayList<>(rows);
            part.removeIf(row -> row.value(attribute) != children.size());
            children.add(id3Node(child, part));
        }
        return String.format("{\"attribute\": %s, \"children\": %s}", attribute.index(), children);
    }

    static String leaf(Integer label, double weight, double errors) {
        return String.format("{\"label\": %s, \"weight\": %s, \"errors\": %s}", label, weight, errors);
    }

    @SuppressWarnings("unchecked")
    static Enumeration<Instance> rows(Instances data) {
        return data.enumerateInstances();
    }

    static ClassifierSplitModel test(Object node) throws Exception {
        return (ClassifierSplitModel) field(node, ClassifierTree.class, "m_localModel");
    }

    static Object field(Object owner, Class<?> type, String name) throws Exception {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
