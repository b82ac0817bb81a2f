import { createElement } from "react";
import { createRoot } from "react-dom/client";
import { Message } from "slack-blocks-to-jsx";
import "slack-blocks-to-jsx/dist/style.css";

window.draw = (element, props) => createRoot(element).render(createElement(Message, { ...props, time: new Date(props.time) }));
