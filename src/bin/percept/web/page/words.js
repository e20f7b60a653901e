// The page's own words and the server's messages, in English and Chinese.

import { CODES, MESSAGES } from "./messages.js";

/** @type {Record<string, string>} */
const CHINESE = {
  "Search by name or meaning, or write a query": "按名称或含义搜索，或输入查询语句",
  Levels: "关卡",
  Problems: "问题",
  Changes: "变更",
  Project: "项目",
  "Light or dark": "浅色或深色",
  All: "全部",
  Code: "代码",
  Tables: "表格",
  Documents: "文档",
  Assets: "资源",
  Files: "文件",
  "In folder": "限定文件夹",
  "{0} results": "{0} 条结果",
  "1 result": "1 条结果",
  "Nothing found.": "没有找到结果。",
  "Used by": "被谁使用",
  Uses: "使用了",
  "Nothing known.": "未发现。",
  "Only the name matches": "仅名称相同",
  inferred: "推断",
  Links: "关联",
  "Show all": "显示全部",
  "Show more": "显示更多",
  "Copy as prompt": "复制为提示词",
  Copied: "已复制",
  "{0} tokens": "{0} 个 token",
  "What an agent gets": "智能体看到的内容",
  Outline: "大纲",
  Members: "成员",
  Contents: "内容",
  Hierarchy: "层级",
  Filter: "筛选",
  Previous: "上一页",
  Next: "下一页",
  "{0}–{1} of {2}": "第 {0}–{1} 项，共 {2} 项",
  Page: "页码",
  Column: "列",
  Value: "值",
  "Leads to": "指向",
  overridden: "已覆盖",
  inactive: "未激活",
  outdated: "已过时",
  "Click an object to see its values.": "点击对象以查看其属性。",
  "Open its page": "打开详情页",
  "Nothing here has a place to be drawn at.": "这里没有可绘制位置的对象。",
  "The level. Drag or use the arrow keys to move, and scroll or press + and − to zoom.":
    "关卡图。拖动或用方向键移动，滚轮或 + − 缩放。",
  "From above": "俯视",
  "From the front": "正视",
  Interface: "界面",
  Fit: "适应窗口",
  "Zoom in": "放大",
  "Zoom out": "缩小",
  "Only the first {0} of {1} objects are shown.": "共 {1} 个对象，仅显示前 {0} 个。",
  "Which level leads to which": "关卡之间的连接",
  "No way in or out is known": "未发现出入口",
  "There are no levels.": "没有关卡。",
  "A dashed arrow is inferred from a name. Click an arrow to see what makes it.":
    "虚线箭头由名称推断。点击箭头可查看其来源。",
  "Find a level": "查找关卡",
  "Nothing is broken, as far as Percept can tell.": "未发现问题。",
  error: "错误",
  warning: "警告",
  note: "提示",
  "Nothing has changed yet. Save a file, and it appears here.": "还没有变更。保存文件后会显示在这里。",
  added: "新增",
  removed: "删除",
  resaved: "仅重新保存",
  edited: "修改",
  moved: "移动",
  renamed: "重命名",
  "Most referenced": "引用最多",
  "Latest changes": "最近变更",
  "{0} files, {1} records": "{0} 个文件，{1} 条记录",
  "Up to date": "已是最新",
  Starting: "正在启动",
  "Not connected": "未连接",
  Reading: "正在读取",
  Summarising: "正在生成摘要",
  Embedding: "正在生成向量",
  "This server needs its token": "此服务器需要令牌",
  Open: "打开",
  "There is no such page.": "没有这个页面。",
  Views: "视图",
  Art: "美术",
  Objects: "对象",
  Collision: "碰撞",
  "Images that cannot be shown: {0}": "无法显示的图片：{0}",
  "Open it in its source": "在其来源中打开",
  "The server does not answer.": "服务器没有响应。",
  "The server does not answer. The page goes on once it is back.": "服务器没有响应。服务器恢复后页面会自动继续。",
  "Could not copy. The text is selected below.": "复制失败。文本已在下方选中。",
  "Could not copy": "复制失败",
  "Last hour": "最近一小时",
  "Last day": "最近一天",
  "Last week": "最近一周",
  "Nothing changed in that time.": "这段时间内没有变更。",
  "Answer it as a question": "作为问题回答",
  "Search for these words": "搜索这些词",
  "What runs": "执行流程",
  Values: "数值",
  Events: "事件",
  "To add one like this": "如何新增同类内容",
  "(after {0})": "（接第 {0} 步）",
  Chart: "图表",
  List: "列表",
  Against: "横轴",
  "Each result": "每条结果",
  "These results have no numbers.": "这些结果中没有数值。",
  "{0} of {1} results are not drawn.": "共 {1} 条结果，其中 {0} 条未绘制。",
  Review: "审查",
  From: "从",
  To: "到",
  "the working tree": "工作区",
  Compare: "比较",
  "Nothing differs.": "没有差异。",
  Broke: "新增的问题",
  Mended: "已修复的问题",
  Before: "之前",
  After: "之后",
  Drift: "文档偏差",
  "Check against the game": "与游戏核对",
  "Check a sentence of your own": "输入一句话进行核对",
  "No document states a number or names a feature.": "没有文档写明数值或功能。",
  "Nothing in the code or data fits it.": "代码和数据中没有与之对应的内容。",
  agrees: "一致",
  differs: "不一致",
  absent: "不存在",
  unsure: "不确定",
  Runs: "运行记录",
  "What percept run, team, think and town run do is recorded here.":
    "percept run、team、think 和 town run 的过程会记录在这里。",
  Finished: "已完成",
  "Not finished": "未完成",
  "Out of steps": "步数已用尽",
  "Out of tokens": "token 已用尽",
  "Went in circles": "陷入循环",
  "Waiting for a reply": "等待回复",
  "Found only dead ends": "所有思路都走不通",
  "Requests: {0}, tokens: {1}": "{0} 次请求，{1} 个 token",
  Plan: "计划",
  Conversation: "对话",
  Steps: "步骤",
  Answer: "答案",
  "Changes that were written": "已写入的变更",
  "Changes that are not written": "尚未写入的变更",
  "A town's day": "小镇的一天",
  "Day {0}": "第 {0} 天",
  Time: "时间",
  Play: "播放",
  Pause: "暂停",
  Resident: "居民",
  Doing: "正在做",
  Speech: "交谈",
  Memories: "记忆",
  Table: "表格",
  Path: "路径",
  folder: "文件夹",
  file: "文件",
  namespace: "命名空间",
  type: "类型",
  function: "函数",
  field: "字段",
  event: "事件",
  table: "表",
  column: "列",
  row: "行",
  section: "章节",
  entry: "条目",
  level: "关卡",
  layer: "图层",
  object: "对象",
  component: "组件",
  asset: "资源",
  vendored: "第三方",
  generated: "自动生成",
  extends: "继承",
  overrides: "重写",
  calls: "调用",
  writes: "写入",
  uses: "使用",
  imports: "导入",
  refers: "引用",
  mentions: "提及",
  instances: "实例化",
  attaches: "挂载",
};

export const isChinese = (localStorage.getItem("language") ?? navigator.language).startsWith("zh");

/**
 * @param {string} english With {0}, {1} and so on for the numbers.
 * @param {number[]} numbers
 */
export function t(english, ...numbers) {
  const text = isChinese && Object.hasOwn(CHINESE, english) ? CHINESE[english] : english;
  return text.replace(/\{(\d)\}/g, (_, place) => numbers[place].toLocaleString("en"));
}

/** @param {string} time In RFC 3339. */
export function timeOf(time) {
  return new Date(time).toLocaleString(isChinese ? "zh" : "en-GB", { dateStyle: "medium", timeStyle: "short" });
}

const PLACEHOLDER = /\{#?\d\}/g;
/** A longer message is left as it is, since a pattern with several gaps is slow on it. */
const MAX_MESSAGE = 600;

/** The patterns of the server's messages, those with the most fixed text first. */
const templates = Object.entries(isChinese ? MESSAGES : {})
  .map(([english, chinese]) => {
    const [fixed, gaps] = [english.split(PLACEHOLDER), english.match(PLACEHOLDER) ?? []];
    const pieces = fixed.map(
      (text, at) => text.replace(/\W/g, "\\$&") + (gaps[at] ? (gaps[at].includes("#") ? "([\\d,.]+)" : "(.+?)") : ""),
    );
    return { fixed, pattern: new RegExp(`^${pieces.join("")}$`, "s"), chinese };
  })
  .sort((a, b) => b.fixed.join("").length - a.fixed.join("").length);

/**
 * A message of the server's in the page's language.
 * @param {string} message
 * @param {string} code Of the problem or error, whose title goes before a message that has no translation.
 * @returns {string}
 */
export function said(message, code = "") {
  for (const { fixed, pattern, chinese } of message.length > MAX_MESSAGE ? [] : templates) {
    const parts = fixed.every((text) => message.includes(text)) && pattern.exec(message);
    if (parts) return chinese.replace(/\{(\d)\}/g, (_, place) => said(parts[+place + 1]));
  }
  return isChinese && Object.hasOwn(CODES, code) ? `${CODES[code]}：${message}` : message;
}
