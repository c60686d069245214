// Prints the methods and types that javac's parser finds in the files given as arguments.
import com.sun.source.tree.*;
import com.sun.source.util.*;
import javax.tools.ToolProvider;

class Java {
  static final String TAG_FORMAT = "{\"path\":\"%s\",\"name\":\"%s\",\"line\":%d,\"kind\":\"%s\"}%n";

  public static void main(String[] paths) throws Exception {
    var javac = ToolProvider.getSystemJavaCompiler();
    var files = javac.getStandardFileManager(null, null, null).getJavaFileObjects(paths);
    var task = (JavacTask) javac.getTask(null, null, null, null, null, files);
    var positions = Trees.instance(task).getSourcePositions();
    for (var unit : task.parse()) {
      new TreeScanner<Void, CharSequence>() {
        void printTag(Tree node, CharSequence name, String kind) {
          long line = unit.getLineMap().getLineNumber(positions.getStartPosition(unit, node));
          if (!name.isEmpty())
            System.out.printf(TAG_FORMAT, unit.getSourceFile().getName(), name, line, kind);
        }

        @Override
        public Void visitClass(ClassTree node, CharSequence owner) {
          printTag(node, node.getSimpleName(), "type");
          return super.visitClass(node, node.getSimpleName());
        }

        @Override
        public Void visitMethod(MethodTree node, CharSequence owner) {
          printTag(node, node.getReturnType() == null ? owner : node.getName(), "method");
          return super.visitMethod(node, owner);
        }
      }.scan(unit, "");
    }
  }
}
